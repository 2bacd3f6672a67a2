"""`duebell runner`: a worker that runs the commands in its own file. It loads no server code."""
