"""All that the gateway remembers, in one SQLite file beside the PSKs."""

import os
import secrets
import sqlite3
import struct
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from enum import Enum
from pathlib import Path
from threading import Condition
from typing import Any, NamedTuple

from codegen.errors import GeneratorError
from codegen.files.staging import explained
from codegen.gateway.events import Event
from rlwe_ref.link import Command

FILE_NAME = "gateway.sqlite"
REMEDY = "move it away, and the devices shake hands again"  # for a file that is damaged
RECEIPTS = 256  # commands that a broker may have sent and not seen acknowledged
_APPLICATION, _VERSION = int.from_bytes(b"RLWG", "big"), 1
_PRIVATE = 0o600
_SCHEMA = f"""
BEGIN;
CREATE TABLE gateway (identifier TEXT NOT NULL, last_event INTEGER NOT NULL);
CREATE TABLE devices (device INTEGER PRIMARY KEY, record BLOB NOT NULL);
CREATE TABLE commands (
    device INTEGER, number INTEGER, text BLOB NOT NULL, PRIMARY KEY (device, number)
) WITHOUT ROWID;
CREATE TABLE timers (
    device INTEGER, timer TEXT, start REAL NOT NULL, PRIMARY KEY (device, timer)
) WITHOUT ROWID;
CREATE INDEX timers_by_start ON timers (timer, start);
CREATE TABLE outbox (
    outlet TEXT, number INTEGER, device INTEGER NOT NULL, what TEXT NOT NULL, line TEXT NOT NULL,
    PRIMARY KEY (outlet, number)
) WITHOUT ROWID;
CREATE TABLE receipts (arrival INTEGER PRIMARY KEY, packet INTEGER UNIQUE, digest BLOB NOT NULL);
INSERT INTO gateway VALUES ('{{identifier}}', 0);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {_VERSION};
COMMIT;
"""

# SQLite moves rows between pages, and even with secure_delete it leaves copies behind. It never
# moves what has spilled onto overflow pages, and it zeroes those. So a record is padded to the size
# at which only its head stays in the row: see "Cell Payload Overflow Pages" in its file format.
_PAGE_BYTES = 512
_OVERFLOW_BYTES = _PAGE_BYTES - 4
_IN_ROW_BYTES = (_PAGE_BYTES - 12) * 32 // 255 - 23
_ROW_HEADER_BYTES = 8  # at most
_HEAD = struct.Struct(f">32sI{_IN_ROW_BYTES - 36}x")  # the PSK's digest, and the state's length


class Outlet(Enum):
    OUTPUT = "output"
    BROKER = "broker"


class Timer(Enum):
    ROOT = "root"  # since it was made
    COMMAND = "command"  # since it left, unconfirmed


class Waiting(NamedTuple):
    number: int
    device: int
    what: str
    line: str


class Store:
    """Holds the file, and keeps other gateways out of it. Any thread may call it."""

    def __init__(self, folder: Path, outlets: Collection[Outlet] = (Outlet.OUTPUT,)) -> None:
        self.path, self._outlets = folder / FILE_NAME, outlets
        self.turn = Condition()  # whoever holds it has the store; it tells of new events
        self._has_news = self._must_scrub = False
        files = self.path, folder / f"{FILE_NAME}-wal"
        with explained(self.path):
            os.close(os.open(self.path, os.O_RDWR | os.O_CREAT, _PRIVATE))
            for file in files:
                with suppress(FileNotFoundError):
                    if file.stat().st_mode & 0o077:
                        file.chmod(_PRIVATE)
        with self._explained():
            self._db = sqlite3.connect(
                self.path.absolute(), timeout=0, isolation_level=None, check_same_thread=False
            )
            try:
                self._prepare()
                self._files = {file: file.stat() for file in files}
            except BaseException:
                self._db.close()
                raise

    def _prepare(self) -> None:
        db = self._db
        db.execute("PRAGMA locking_mode = EXCLUSIVE")  # the lock lasts until the process ends
        db.execute(f"PRAGMA page_size = {_PAGE_BYTES}")
        is_new = not self._value("SELECT count(*) FROM sqlite_master")
        if not is_new and self._value("PRAGMA application_id") != _APPLICATION:
            raise GeneratorError(f"{self.path} is no gateway's state; move it out of the folder")
        if self._value("PRAGMA user_version") > _VERSION:
            raise GeneratorError(f"{self.path} is from a later release; upgrade rlwe-avr")
        for setting in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"):
            db.execute(f"PRAGMA {setting}")
        db.execute("PRAGMA fullfsync = ON")  # macOS's plain fsync stops at the drive's cache
        db.execute("PRAGMA temp_store = MEMORY")
        if is_new:
            db.executescript(_SCHEMA.format(identifier=secrets.token_hex(16)))
        self.identifier: str = db.execute("SELECT identifier FROM gateway").fetchone()[0]
        self._scrub()  # the last run may have been killed just before it did

    def close(self) -> None:
        with self.turn, self._explained():
            self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Puts all changes on the disk, or none. One inside another is a part of that."""
        with self.turn, self._explained():
            if self._db.in_transaction:
                yield
                return
            changes = self._db.total_changes
            self._db.execute("BEGIN")
            try:
                yield
                if self._db.total_changes != changes:
                    self.check_in_place()
                self._db.commit()
            except BaseException:
                self._db.rollback()
                raise
            if self._must_scrub:
                self._scrub()
            if self._has_news:
                self._has_news = False
                self.turn.notify_all()

    def check_in_place(self) -> None:
        """Refuses to go on with a file that has lost its name, since no restart would find it."""
        for file, opened in self._files.items():
            with suppress(FileNotFoundError):
                if os.path.samestat(file.stat(), opened):
                    continue
            raise GeneratorError(f"{file} was removed or replaced; start the gateway again")

    def psk_digests(self) -> dict[int, bytes]:
        """Returns, for each device that has a state, which PSK that belongs to."""
        with self.transaction():
            rows = self._db.execute("SELECT device, record FROM devices")
            return {device: _HEAD.unpack_from(record)[0] for device, record in rows}

    def state(self, device: int) -> bytes | None:
        for (record,) in self._run("SELECT record FROM devices WHERE device = ?", device):
            return bytes(record[_HEAD.size :][: _HEAD.unpack_from(record)[1]])
        return None

    def save(self, device: int, psk_digest: bytes, state: bytes, *, drops_root: bool) -> None:
        record = _HEAD.pack(psk_digest, len(state)) + state
        pages = -(-(len(state) + _ROW_HEADER_BYTES) // _OVERFLOW_BYTES)
        size = _IN_ROW_BYTES - _ROW_HEADER_BYTES + pages * _OVERFLOW_BYTES
        with self.transaction():
            self._db.execute(
                "INSERT INTO devices VALUES (?, ?) "
                "ON CONFLICT (device) DO UPDATE SET record = excluded.record",
                (device, record.ljust(size, b"\0")),
            )
            self._must_scrub |= drops_root

    def erase(self, device: int) -> None:
        with self.transaction():
            for table in ("devices", "commands", "timers"):
                self._db.execute(f"DELETE FROM {table} WHERE device = ?", (device,))
            self._must_scrub = True

    def commands(self, device: int, most: int) -> list[Command]:
        query = "SELECT number, text FROM commands WHERE device = ? ORDER BY number LIMIT ?"
        return [Command(*row) for row in self._run(query, device, most)]

    def add_command(self, device: int, command: Command) -> None:
        self._run("INSERT INTO commands VALUES (?, ?, ?)", device, command.number, command.text)

    def remove_command(self, device: int, command: Command) -> None:
        self._run("DELETE FROM commands WHERE device = ? AND number = ?", device, command.number)

    def set_timer(self, timer: Timer, device: int, start: float | None) -> None:
        if start is None:
            self._run("DELETE FROM timers WHERE device = ? AND timer = ?", device, timer.value)
        else:
            self._run("INSERT OR REPLACE INTO timers VALUES (?, ?, ?)", device, timer.value, start)

    def started_between(self, timer: Timer, after: float, before: float, most: int) -> list[int]:
        query = "SELECT device FROM timers WHERE timer = ? AND start > ? AND start < ? LIMIT ?"
        return [device for (device,) in self._run(query, timer.value, after, before, most)]

    @property
    def next_number(self) -> int:
        return int(self._run("SELECT last_event + 1 FROM gateway")[0][0])

    def report(self, event: Event, now: float) -> None:
        """Numbers an event, and keeps it for each outlet until that has released it."""
        with self.transaction():
            number = self.next_number
            row = Waiting(number, event.device, event.what, event.line(number, now))
            self._db.execute("UPDATE gateway SET last_event = ?", (number,))
            self._db.executemany(
                "INSERT INTO outbox VALUES (?, ?, ?, ?, ?)",
                [(outlet.value, *row) for outlet in self._outlets],
            )
            self._has_news = True

    def events(self, outlet: Outlet, most: int, after: int = 0, wait: float = 0) -> list[Waiting]:
        """Returns the oldest that an outlet has yet to take, waiting so many seconds for one."""
        query = (
            "SELECT number, device, what, line FROM outbox "
            "WHERE outlet = ? AND number > ? ORDER BY number LIMIT ?"
        )
        with self.turn, self._explained():
            rows = self.turn.wait_for(
                lambda: self._db.execute(query, (outlet.value, after, most)).fetchall(), wait
            )
        return [Waiting(*row) for row in rows]

    def release(self, outlet: Outlet, events: Collection[Waiting]) -> None:
        with self.transaction():
            self._db.executemany(
                "DELETE FROM outbox WHERE outlet = ? AND number = ?",
                [(outlet.value, event.number) for event in events],
            )

    def has_receipt(self, packet: int, digest: bytes) -> bool:
        query = "SELECT 1 FROM receipts WHERE packet = ? AND digest = ?"
        return bool(self._run(query, packet, digest))

    def add_receipt(self, packet: int, digest: bytes) -> None:
        """Notes that a broker's packet has been taken. Only the latest can come again."""
        with self.transaction():
            query = "INSERT OR REPLACE INTO receipts (packet, digest) VALUES (?, ?)"
            arrival = self._db.execute(query, (packet, digest)).lastrowid
            self._db.execute("DELETE FROM receipts WHERE arrival <= ? - ?", (arrival, RECEIPTS))

    def forget_receipts(self) -> None:
        self._run("DELETE FROM receipts")

    def _run(self, query: str, *values: object) -> list[Any]:
        with self.transaction():
            return self._db.execute(query, values).fetchall()

    def _value(self, query: str) -> int:
        return int(self._db.execute(query).fetchall()[0][0])

    def _scrub(self) -> None:
        """Empties the write-ahead log, which holds every recent version of a page."""
        self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        self._must_scrub = False

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if "locked" in str(error):
                raise GeneratorError(
                    f"another gateway is using {self.path.parent}; stop that one first"
                ) from None
            is_damaged = type(error) is sqlite3.DatabaseError
            raise GeneratorError(
                f"cannot keep the gateway's state in {self.path}: {error}; "
                + (REMEDY if is_damaged else "check that its disk has room and can be written")
            ) from None
