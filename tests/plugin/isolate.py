"""Become a command, in a new network namespace whose only server belongs to the caller.

Usage: unshare -rn python isolate.py CHANNEL_FD PORT COMMAND...
"""

import fcntl
import os
import socket
import struct
import sys
from pathlib import Path

SET_INTERFACE_FLAGS, UP = 0x8914, 0x1


def main(channel_fd, port, *command):
    if Path("/proc/self/net/route").read_text().splitlines()[1:]:
        sys.exit("There is a route off this machine. Run this under `unshare -rn`.")
    with socket.socket() as listener, socket.socket(fileno=int(channel_fd)) as channel:
        fcntl.ioctl(listener, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
        listener.bind(("127.0.0.1", int(port)))
        listener.listen(16)
        socket.send_fds(channel, [b"listener"], [listener.fileno()])
    os.execv(command[0], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
