import ssl

import pytest

from codegen.errors import GeneratorError
from codegen.gateway.broker_url import PASSWORD_VARIABLE, parse_broker_url


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("mqtt://host", ("host", 1883, "rlwe-avr", None, None)),
        ("MQTTS://host/", ("host", 8883, "rlwe-avr", None, None)),
        ("mqtt://[::1]:99/farm/barn%202/", ("::1", 99, "farm/barn 2", None, None)),
        ("mqtt://me:a%2Fb:c@d+@host/{x}%25s", ("host", 1883, "{x}%s", "me", "a/b:c@d+")),
    ],
)
def test_the_parts(text, parts):
    url = parse_broker_url(text)
    assert (url.host, url.port, url.prefix, url.user, url.password) == parts
    assert (url.tls is not None) == text.lower().startswith("mqtts")


def test_tls_checks_the_certificate_and_the_name():
    tls = parse_broker_url("mqtts://host").tls
    assert (tls.verify_mode, tls.check_hostname) == (ssl.CERT_REQUIRED, True)


def test_the_password_can_stay_off_the_command_line(monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, "hunter2")
    url = parse_broker_url("mqtt://me@host")
    assert url.password == "hunter2"
    assert "hunter2" not in f"{url} {url!r}"
    with pytest.raises(GeneratorError, match="no user"):
        parse_broker_url("mqtt://host")
    monkeypatch.setenv(PASSWORD_VARIABLE, "hunter2\udce9")
    with pytest.raises(GeneratorError, match="not in UTF-8"):
        parse_broker_url("mqtt://me@host")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no URL"),
        ("host:1883", "no URL"),
        ("http://me:hunter2@host", "no URL"),
        ("mqtt://me:hunter2@", "no URL"),
        ("mqtt://me:hunter2@host:0", "no URL"),
        ("mqtt://me:hunter2@host:99999", "no URL"),
        ("mqtt://me:hunter2@a..b", "no URL"),
        ("mqtt://me:hunter2/x@host", "%2F"),
        ("mqtt://me:12/hunter2@host", "%2F"),
        ("mqtt://me:12?hunter2@host", "%3F"),
        ("mqtt://me:12#hunter2@host", "%23"),
        ("mqtt://me:hunter2%ab@host", "%25"),
        ("mqtt://me:hunter2[@host", "%5B"),
        ("mqtt://host/%ff", "no URL"),
        ("mqtt://:hunter2@host", "no user"),
        ("mqtt://me:hunter2@host/a/+", "cannot start a topic"),
        ("mqtt://host/a/%23", "cannot start a topic"),
        ("mqtt://host/$share/x", "cannot start a topic"),
        ("mqtt://host/a%00", "cannot start a topic"),
        ("mqtt://host/" + "a" * 257, "cannot start a topic"),
        ("mqtt://host?cafile=ca.pem", "write mqtts://"),
        ("mqtts://host?insecure=1", "takes only"),
        ("mqtts://host?cafile=", "takes only"),
        ("mqtts://host?keyfile=k.pem", "its certfile"),
        ("mqtts://host?cafile=missing.pem", "cannot use missing.pem"),
    ],
)
def test_a_refusal_names_the_cause_and_never_the_password(text, cause):
    with pytest.raises(GeneratorError, match=cause.replace("$", r"\$")) as refusal:
        parse_broker_url(text)
    assert "hunter2" not in str(refusal.value)
