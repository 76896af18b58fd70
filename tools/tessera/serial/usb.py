"""The USB devices that Linux lists, without opening any."""

import os
from dataclasses import dataclass
from pathlib import Path

LISTING, NODES = Path("/sys/bus/usb/devices"), Path("/dev/bus/usb")


@dataclass(frozen=True)
class Device:
    """`identity` is vid:pid, and `node` the file that libusb opens."""

    identity: str
    node: Path

    @property
    def usable(self) -> bool:
        """Whether this user may open it."""
        return os.access(self.node, os.R_OK | os.W_OK)


def devices(prefix: str) -> list[Device]:
    """List those whose identity begins in some way."""
    found = []
    for vendor in sorted(LISTING.glob("*/idVendor")):
        names = "idVendor", "idProduct", "busnum", "devnum"
        vid, pid, bus, number = (vendor.with_name(name).read_text().strip() for name in names)
        found.append(Device(f"{vid}:{pid}", NODES / bus.zfill(3) / number.zfill(3)))
    return [each for each in found if each.identity.startswith(prefix.lower())]
