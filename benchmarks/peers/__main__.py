"""Serve as one peer, on uvloop, until killed."""

import importlib
import sys

import uvloop

from benchmarks.peers.child import converse

name, sink_url, database_url = sys.argv[1:]
uvloop.run(converse(importlib.import_module(f"benchmarks.peers.with_{name}").start, sink_url, database_url))
