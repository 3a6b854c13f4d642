"""Who gets in, and what each role may change. The provider of sign-ins is the tests' own."""

import datetime
import re
import ssl
import time
import urllib.error
import urllib.request

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from oidc_provider_mock import User, run_server_in_thread
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from faultgraph import FaultgraphError
from faultgraph.roles import Role
from faultgraph_app import sign_in
from faultgraph_app.server import Site
from tests import bench
from tests.app.conftest import served, window_on
from tests.app.steps import agree, entry, pick, press, sees, settled, type_in, unfold, upload

ADA, IVO = "ada@example.com", "ivo@example.com"


def write_rules(file, provider="http://127.0.0.1:1", ada="viewer"):
    file.write_text(
        f"""
        [provider]
        server_metadata_url = "{provider}/.well-known/openid-configuration"
        client_id = "faultgraph"
        client_secret = "not a secret"
        [people]
        "Ada@example.com" = "{ada}"
        [groups]
        quality = "inspector"
        """
    )
    return file


def test_nothing_is_served_without_the_token(app, browser, shared_workspace):
    with window_on(browser, app) as stranger:
        for path in ("/", "/work-list", "/_stcore/health", "/media/a.csv", "/?token=wrong"):
            assert stranger.request.get(path).status == 403
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"{app.url.replace('http', 'ws')}/_stcore/stream", proxy=None)
        token = (shared_workspace.folder / "app-token").read_text()
        assert app.printed == f"{app.url}/?token={token}"
        admitted = stranger.request.get(f"/cypher?query=patterns&token={token}")
        assert (admitted.status, admitted.url) == (200, f"{app.url}/cypher?query=patterns")
        assert stranger.request.get("/", headers={"Host": "elsewhere.invalid"}).status == 400


def test_it_leaves_this_machine_only_with_sign_in_and_tls(tmp_path):
    rules, host = write_rules(tmp_path / "rules.toml"), "line.invalid"
    for options, lacks in [
        ({"host": host}, "needs sign-in"),
        ({"host": "0.0.0.0", "cert": rules}, "needs sign-in"),
        ({"proxy": "127.0.0.1"}, "needs sign-in"),
        ({"host": host, "sign_in": rules}, "needs TLS"),
        ({"host": host, "sign_in": rules, "cert": rules}, "can't be used"),
        ({"sign_in": write_rules(tmp_path / "typo.toml", ada="boss")}, "people.Ada@example.com"),
    ]:
        with pytest.raises(FaultgraphError, match=lacks):
            Site(**options)
    behind = Site(host, rules, proxy="127.0.0.1")
    assert (behind.listens_on, behind.url(8501)) == ("127.0.0.1", f"https://{host}")


def test_a_sign_in_must_be_recent_and_its_address_vouched_for(tmp_path):
    rules = sign_in.read(write_rules(tmp_path / "rules.toml"))
    claims = {"is_logged_in": True, "iat": time.time(), "email": ADA}
    assert rules.person(claims).role == Role.VIEWER
    assert rules.person(claims | {"groups": ["quality"]}).role == Role.INSPECTOR
    assert rules.person(claims | {"iat": time.time() - 86400}) is None
    with pytest.raises(FaultgraphError, match="doesn't vouch"):
        rules.person(claims | {"email_verified": False})


def test_it_serves_its_own_tls_and_no_file_before_sign_in(shared_workspace, tmp_path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=faultgraph"), datetime.timedelta(1)
    made = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    cert = tmp_path / "cert.pem"
    cert.write_bytes(
        made.sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    )
    trust = ssl.create_default_context(cafile=cert)
    trust.check_hostname = False
    client = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust)
    )
    rules = write_rules(tmp_path / "rules.toml")
    with served(tmp_path / "log", "--sign-in", rules, "--cert", cert) as app:
        assert (app.url[:6], client.open(app.url).status) == ("https:", 200)
        with pytest.raises(urllib.error.HTTPError, match="403"):
            client.open(f"{app.url}/media/report.html")


@pytest.fixture(scope="module")
def team(shared_workspace, browser, tmp_path_factory):
    """A page of a shared app, and a way to give Ada another role."""
    folder = tmp_path_factory.mktemp("team")
    ivo = User(sub=IVO, claims={"email": IVO, "groups": ["quality"]})
    with run_server_in_thread(user_claims=[ivo]) as provider:

        def give_ada(role):
            write_rules(folder / "rules.toml", f"http://127.0.0.1:{provider.server_port}", role)

        give_ada("viewer")
        with (
            served(folder / "log", "--sign-in", folder / "rules.toml") as app,
            window_on(browser, app) as window,
        ):
            yield window.new_page(), give_ada


def sign_in_as(page, name, link="/"):
    page.context.clear_cookies()
    page.goto(link)
    press(page, "Sign in")
    page.get_by_placeholder("sub").fill(name)
    press(page, "Authorize")


@pytest.fixture
def broken(tested):
    return tested("first", "02 09:00", ohms={"P22-4": "3", bench.FAR_END["P22-4"]: "3"})


def test_every_role_tries_every_change(team, wiring, broken, tmp_path):
    page, give_ada = team
    sign_in_as(page, "eve@example.com")
    sees(page, "eve@example.com has no role here")
    expect(page.get_by_test_id("stTopNavLink")).to_have_count(0)

    def tries(least, attempt, allowed=None):
        """Each role in turn, up to the first that may. The form stays filled in."""
        for role in (role for role in Role if role < least):
            give_ada(role)
            attempt()
            sees(page, f"takes the role of {least}, and yours is {role}")
        give_ada(least)
        attempt()
        if allowed:
            sees(page, allowed)
        else:
            press(page, "Cancel")
            expect(page.get_by_role("dialog")).to_have_count(0)

    def pressing(*buttons):
        return lambda: [press(page, button) for button in buttons]

    give_ada("viewer")
    sign_in_as(page, ADA, "/airframe?aircraft=bench&serial=17")
    sees(page, "Serial 17: open.")
    entry(page, "Check or repair")
    pick(page, "Fault", "F1")
    tries(Role.TECHNICIAN, pressing("Record"))
    entry(page, "Concede", Reference="C-1", Reason="Within the load's margin")
    pick(page, "Fault", "F1")
    tries(Role.INSPECTOR, pressing("Concede"))
    entry(page, "Defer", Wires="WP01-1", Reference="D-1")
    tries(Role.INSPECTOR, pressing("Defer"))
    entry(page, "Inspect")
    page.get_by_role("combobox", name="Inspected").fill("WP01-1")
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    tries(Role.INSPECTOR, pressing("Record the inspection"), "owes that for nothing")
    entry(page, "Release")
    tries(Role.INSPECTOR, pressing("Release"), re.compile("can't be released"))
    entry(page, "Withdraw", Reason="A trial")
    pick(page, "Entry", broken.id)
    tries(Role.INSPECTOR, pressing("Withdraw"))

    page.get_by_test_id("stTopNavLink").filter(has_text="Work list").click()
    unfold(page, "Move, rename or remove this run")
    type_in(page, "Reason for the change", "A trial")
    tries(Role.TECHNICIAN, pressing("Rename"))
    tries(Role.INSPECTOR, pressing("Move"))
    tries(Role.INSPECTOR, pressing("Set time"))
    tries(Role.ADMIN, pressing("Remove the run"))

    def typing(label):
        return lambda: type_in(page, label, f"name {time.monotonic()}")

    page.goto("/import?what=runs")
    upload(page, bench.write_run(tmp_path / "second.csv"))
    tries(Role.TECHNICIAN, typing("Tester"), "a new run")
    page.goto("/import")
    upload(page, sorted((tmp_path / "aircraft").iterdir()))
    tries(Role.ADMIN, typing("Aircraft"), "nodes: 192")

    # A job checks for itself, in its own process.
    give_ada("inspector")
    page.get_by_test_id("stTopNavLink").filter(has_text="Models").click()
    press(page, "Train on the confirmed runs")
    sees(page, "failed. That takes the role of admin")
    page.get_by_test_id("stTopNavLink").filter(has_text="Overview").click()
    unfold(page, "What is stored")
    pick(page, "Aircraft or rig", "bench")
    pressing("Remove", "Yes, remove it")()
    sees(page, "Removing bench failed. That takes the role of admin")
    assert wiring.history(broken)["event"].tolist() == [broken.id]


def test_an_inspector_releases_all_but_their_own_repair(team, wiring, broken, tmp_path):
    page, give_ada = team
    link = "/airframe?aircraft=bench&serial=17"
    give_ada("inspector")
    sign_in_as(page, ADA, link)
    entry(page, "Check or repair")
    pick(page, "Fault", "F1")
    type_in(page, "Repair", "New crimp")
    expect(page.get_by_role("textbox", name="Your name").first).to_be_disabled()
    press(page, "Record")
    agree(page, "would stay open")
    page.goto("/import?what=runs")
    upload(page, bench.write_run(tmp_path / "retest.csv", header={"Serial": "17"}))
    unfold(page, "Name, retest")
    pick(page, "Retest of", "first")
    press(page, "Store and diagnose")
    sees(page, "Its airframe is clear")

    page.goto(link)
    entry(page, "Release")
    press(page, "Release")
    expect(page.get_by_role("alert")).to_contain_text("repair")
    sign_in_as(page, IVO, link)
    entry(page, "Release")
    press(page, "Release")
    agree(page, f"Released by {IVO}")
    settled(page)
    signers = page.locator("[aria-label=History] [data-heading=By]").all_inner_texts()
    assert signers[1:] == [f"{name} (signed in)" for name in (ADA, ADA, IVO)]
    assert signers[0].endswith("(typed)")
