"""Joins the gateway to its port, its folder, the standard streams and a broker."""

import sys
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NoReturn

from codegen.console import say, warn
from codegen.errors import GeneratorError
from codegen.gateway import streams
from codegen.gateway.broker_url import BrokerUrl
from codegen.gateway.crew import Crew
from codegen.gateway.mqtt import Broker
from codegen.gateway.port import Port
from codegen.gateway.psk_folder import PskFolder
from codegen.gateway.service import Service
from codegen.gateway.store import Outlet, Store
from rlwe_ref.link import Gateway


def serve(
    gateway: Gateway, devices: Path, port_name: str, baud: int, broker: BrokerUrl | None
) -> NoReturn:
    """Runs until a signal or a failure ends it."""
    if not devices.is_dir():
        raise GeneratorError(f"{devices} is no folder; give --devices the one with the PSK files")
    outlets = [Outlet.BROKER] if broker else []
    if streams.has_output() or not broker:
        outlets.append(Outlet.OUTPUT)
    with ExitStack() as stack:
        # The store comes first, since opening the port resets an Arduino.
        store = stack.enter_context(closing(Store(devices, outlets)))
        service = Service(gateway, store)
        folder = PskFolder(devices, service.enrol, service.known)
        port = stack.enter_context(closing(Port(port_name, baud)))
        crew = Crew()
        stack.callback(crew.stop)
        streams.keep_running_in_background()
        if broker:
            crew.start(Broker(broker, service, crew).serve)
        elif store.events(Outlet.BROKER, 1):
            warn("events of an earlier run wait for a broker, until a run with --mqtt")
        if streams.has_output():
            crew.start(partial(streams.print_events, store, crew))
        elif not broker:
            warn(f"standard output is closed, so events wait in {store.path} for a later run")
        if sys.stdin:
            crew.start(partial(streams.take_commands, service, crew), is_awaited=False)
        crew.start(partial(_keep_house, folder, service, crew))
        crew.start(partial(port.serve, service.receive, crew))
        count = service.served
        say("note", f"serving {count:,} device{'s' * (count != 1)} on {port_name}")
        crew.wait()


def _keep_house(folder: PskFolder, service: Service, crew: Crew) -> None:
    """Follows the folder and reviews the devices, a step at a time between frames."""
    while not crew.is_stopping:
        steps = chain(folder.look(), service.review())
        while not crew.is_stopping:
            # Two threads that both run would trade Python's lock at every call to the system.
            with service.store.turn:
                service.store.check_in_place()
                seconds = next(steps, None)
            if seconds is None:
                break
            crew.pause(seconds)
