"""What the gateway reports, each as one line of JSON."""

import json
from dataclasses import dataclass
from datetime import datetime, timezone


@dataclass(frozen=True)
class Event:
    device: int
    what: str
    data: bytes = b""
    command: int | None = None  # the number of the event that queued the command
    reason: str | None = None

    def line(self, number: int, now: float) -> str:
        time = datetime.fromtimestamp(now, timezone.utc).isoformat(timespec="milliseconds")
        fields = {
            "device": self.device,
            "event": self.what,
            "hex": self.data.hex(),
            "time": time.replace("+00:00", "Z"),
            "number": number,
            "command": self.command,
            "reason": self.reason,
        }
        return json.dumps({name: value for name, value in fields.items() if value is not None})
