"""JSON in which the numbers of a schedule's data keep every digit."""

from decimal import Decimal

import msgspec

decode_json = msgspec.json.Decoder(float_hook=Decimal).decode
encode_json = msgspec.json.Encoder(decimal_format="number").encode
