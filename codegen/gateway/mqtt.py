"""Publishes events to an MQTT 5 broker, and takes commands from it."""

import hashlib
import math
import re
import sys
import threading
import time
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import Any

from paho.mqtt.client import Client, ConnectFlags, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from codegen.console import say, warn
from codegen.gateway.broker_url import BrokerUrl
from codegen.gateway.crew import POLL_SECONDS, Crew
from codegen.gateway.service import Service, device_numbered
from codegen.gateway.store import RECEIPTS, Outlet, Waiting

_AT_LEAST_ONCE = 1
_SESSION_SECONDS = 30 * 86_400  # for which the broker keeps commands while the gateway is away
_KEEP_ALIVE_SECONDS, _LONGEST_RECONNECT_SECONDS = 30, 8
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 1, 300  # of events that the broker has refused
_BATCH = 20  # events in flight


class Broker:
    """Never trusts paho's queue, which is in memory: an event leaves the store on a good PUBACK."""

    def __init__(self, url: BrokerUrl, service: Service, crew: Crew) -> None:
        self._url, self._service, self._store, self._crew = url, service, service.store, crew
        # None stands for the end of a connection.
        self._answers: SimpleQueue[tuple[int, ReasonCode] | None] = SimpleQueue()
        self._is_connected = threading.Event()
        self._batch = _BATCH
        self._trouble: str | None = None
        self._refusals: set[str] = set()
        # The same name finds the same session at the broker, and another prefix must not.
        name = hashlib.sha256(f"{self._store.identifier}{url.prefix}".encode()).hexdigest()
        client = Client(CallbackAPIVersion.VERSION2, f"rlweavr{name[:16]}", protocol=MQTTv5)
        client.on_connect = self._on_connect
        client.on_message = self._on_message
        client.on_connect_fail = lambda *_: self._complain(f"is out of reach: {sys.exc_info()[1]}")
        client.on_disconnect = self._on_disconnect
        client.on_subscribe = self._on_subscribe
        client.on_publish = lambda _, __, mid, reason, ___: self._answers.put((mid, reason))
        client.max_inflight_messages_set(0)  # the batch is the limit
        client.reconnect_delay_set(max_delay=_LONGEST_RECONNECT_SECONDS)
        if url.user:
            client.username_pw_set(url.user, url.password)
        if url.tls:
            client.tls_set_context(url.tls)
        self._client = client

    def serve(self) -> None:
        properties = _properties(
            PacketTypes.CONNECT, SessionExpiryInterval=_SESSION_SECONDS, ReceiveMaximum=RECEIPTS
        )
        url = self._url
        self._client.connect_async(
            url.host, url.port, _KEEP_ALIVE_SECONDS, clean_start=False, properties=properties
        )
        self._client.loop_start()
        try:
            self._publish_all()
        finally:
            self._client.disconnect()

    def _publish_all(self) -> None:
        """Goes on past refused events. After a growing delay they take turns with new ones."""
        newest = retried = 0
        delay, retry_at = _FIRST_RETRY_SECONDS, math.inf
        while not self._crew.is_stopping:
            is_due = time.monotonic() >= retry_at
            wait = 0 if is_due else POLL_SECONDS
            if events := self._store.events(Outlet.BROKER, self._batch, newest, wait):
                newest = events[-1].number
                if not self._publish(events):
                    retry_at = min(retry_at, time.monotonic() + delay)
            if not is_due:
                continue
            if events := self._refused(retried, newest):
                retried = events[-1].number
                self._publish(events)
            elif self._refused(0, newest):
                delay = min(2 * delay, _LONGEST_RETRY_SECONDS)
                retried, retry_at = 0, time.monotonic() + delay
            else:
                retried, delay, retry_at = 0, _FIRST_RETRY_SECONDS, math.inf
                self._refusals.clear()

    def _refused(self, after: int, newest: int) -> list[Waiting]:
        events = self._store.events(Outlet.BROKER, self._batch, after)
        return [event for event in events if event.number <= newest]

    def _publish(self, events: list[Waiting]) -> bool:
        """Releases those that the broker takes, and says whether that is all of them."""
        answers = self._send(events)
        # A broker hangs up on an event that is too large for it, so find out which one that is.
        for event in events:
            if event not in answers:
                answers |= self._send([event])
        taken = []
        for event in events:
            if event in answers and not answers[event].is_failure:
                taken.append(event)
            elif not self._crew.is_stopping:
                self._note_refusal(event, str(answers.get(event, "it hangs up on that event")))
        self._store.release(Outlet.BROKER, taken)
        return len(taken) == len(events)

    def _send(self, events: list[Waiting]) -> dict[Waiting, ReasonCode]:
        """Waits for a connection, and returns the answers that come before that ends."""
        while not self._crew.is_stopping and not self._is_connected.wait(POLL_SECONDS):
            pass
        if self._crew.is_stopping:
            return {}
        while not self._answers.empty():
            self._answers.get()
        sent, answers = {}, {}
        for event in events[: self._batch]:
            sent[self._client.publish(self._topic(event), event.line, _AT_LEAST_ONCE).mid] = event
        while sent:
            try:
                answer = self._answers.get(timeout=POLL_SECONDS)
            except Empty:
                if self._crew.is_stopping:
                    break
                continue
            if answer is None:
                break
            if (mid := answer[0]) in sent:
                answers[sent.pop(mid)] = answer[1]
        return answers

    def _topic(self, event: Waiting) -> str:
        return f"{self._url.prefix}/{event.device}/event/{event.what.replace(' ', '-')}"

    def _note_refusal(self, event: Waiting, reason: str) -> None:
        if reason not in self._refusals:
            self._refusals.add(reason)
            topic = self._topic(event)
            warn(f"{self._url} refuses {topic}: {reason}; such events wait until it takes them")

    def _on_connect(
        self, client: Client, _: Any, flags: ConnectFlags, reason: ReasonCode, properties: Any
    ) -> None:
        if reason.is_failure:
            self._complain(f"refuses the connection: {reason}")
            return
        if self._trouble:
            say("note", f"{self._url} is connected")
        self._trouble = None
        self._batch = min(_BATCH, getattr(properties, "ReceiveMaximum", _BATCH))
        if not flags.session_present:
            self._store.forget_receipts()
        options = SubscribeOptions(
            _AT_LEAST_ONCE, retainHandling=SubscribeOptions.RETAIN_DO_NOT_SEND
        )
        client.subscribe(f"{self._url.prefix}/+/command", options=options)
        self._is_connected.set()

    def _on_subscribe(
        self, _: Client, __: Any, ___: int, reasons: list[ReasonCode], *rest: Any
    ) -> None:
        if reasons[0].is_failure:
            warn(f"{self._url} gives no commands from {self._url.prefix}/+/command: {reasons[0]}")

    def _on_disconnect(
        self, client: Client, _: Any, __: Any, reason: ReasonCode, *rest: Any
    ) -> None:
        self._is_connected.clear()
        client.drop_out_messages()  # or paho would send again what has just ended the connection
        self._answers.put(None)
        if not self._trouble and not self._crew.is_stopping:
            self._complain(f"has ended the connection: {reason}")

    def _on_message(self, _: Client, __: Any, message: MQTTMessage) -> None:
        """Stores a command. paho acknowledges it only once this has returned."""
        if message.retain or not message.payload:  # an old command, or the clearing of one
            return
        level = re.fullmatch(f"{re.escape(self._url.prefix)}/(.*)/command", message.topic)
        if not level or (device := device_numbered(level[1])) is None:
            warn(f"the command in {message.topic!r:.300} is for no device's number")
            return
        digest = hashlib.sha256(b"%d %s" % (device, message.payload)).digest()
        with self._store.transaction():
            # If the acknowledgement was lost, the broker sends the same packet again.
            if not (message.dup and self._store.has_receipt(message.mid, digest)):
                self._service.submit(device, bytes(message.payload))
                if message.qos:
                    self._store.add_receipt(message.mid, digest)

    def _complain(self, trouble: str) -> None:
        if trouble != self._trouble:
            warn(f"{self._url} {trouble}; events wait for it")
        self._trouble = trouble


def _properties(packet: int, **values: int) -> Properties:
    create: Callable[[int], Properties] = Properties
    properties = create(packet)
    for name, value in values.items():
        setattr(properties, name, value)
    return properties
