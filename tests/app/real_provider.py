"""Sign-in against Keycloak, with TLS: directly, and behind nginx. `make test-sign-in` runs this.

KEYCLOAK names Keycloak's .tar.gz. Everything listens on 127.0.0.1 alone.
"""

import json
import os
import shutil
import subprocess
import tarfile
import time
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.app.conftest import QUIET, App, free_port, listens, served
from tests.app.steps import entry, press, sees
from tests.app.test_sharing import ADA, EVE, IVO, write_certificate

PASSWORD, SECRET = "not a password", "not a secret"
PROXIED = "line.test"
NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
  access_log off;
  client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
  uwsgi_temp_path uwsgi; scgi_temp_path scgi;
  server {{
    listen 127.0.0.1:{port} ssl;
    ssl_certificate {cert};
    ssl_certificate_key {cert};
    client_max_body_size 500m;
    location / {{
      proxy_pass http://127.0.0.1:{app_port};
      proxy_http_version 1.1;
      proxy_set_header Host $host;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection upgrade;
      proxy_read_timeout 1h;
      proxy_buffer_size 16k;
      proxy_buffers 8 16k;
    }}
  }}
}}
"""


def realm(addresses):
    def user(email, groups, verified=True):
        name = email.partition("@")[0]
        return {
            "username": name,
            "firstName": name,
            "lastName": "Example",
            "email": email,
            "emailVerified": verified,
            "enabled": True,
            "groups": groups,
            "credentials": [{"type": "password", "value": PASSWORD}],
        }

    groups = {
        "name": "groups",
        "protocol": "openid-connect",
        "protocolMapper": "oidc-group-membership-mapper",
        "config": {"claim.name": "groups", "full.path": "true", "id.token.claim": "true"},
    }
    client = {
        "clientId": "faultgraph",
        "secret": SECRET,
        "redirectUris": [f"{address}/oauth2callback" for address in addresses],
        "attributes": {"post.logout.redirect.uris": "+"},
        "protocolMappers": [groups],
    }
    return {
        "realm": "line",
        "enabled": True,
        "groups": [{"name": "quality"}, {"name": "paint"}],
        "users": [user(IVO, ["/quality"]), user(EVE, ["/paint"]), user(ADA, [], verified=False)],
        "clients": [client],
    }


@contextmanager
def running(command, log, is_ready, env=None):
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output, env=env) as server,
    ):
        try:
            while not is_ready():
                assert server.poll() is None, log.read_text()[-2000:]
                time.sleep(0.5)
            yield
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def ports():
    return {name: free_port() for name in ("keycloak", "direct", "proxied", "nginx")}


@pytest.fixture(scope="module")
def cert(tmp_path_factory):
    file = write_certificate(tmp_path_factory.mktemp("tls") / "cert.pem")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SSL_CERT_FILE", str(file))
        yield file


@pytest.fixture(scope="module")
def rules(ports, cert, tmp_path_factory):
    """A sign-in file, whose Keycloak is running."""
    folder = tmp_path_factory.mktemp("keycloak")
    with tarfile.open(os.environ["KEYCLOAK"]) as archive:
        archive.extractall(folder, filter="data")
    (home,) = folder.iterdir()
    (home / "data/import").mkdir(parents=True)
    addresses = [f"https://localhost:{ports['direct']}", f"https://{PROXIED}"]
    (home / "data/import/line-realm.json").write_text(json.dumps(realm(addresses)))
    issuer = f"https://127.0.0.1:{ports['keycloak']}/realms/line"
    (folder / "team.toml").write_text(
        f"""
        [provider]
        server_metadata_url = "{issuer}/.well-known/openid-configuration"
        client_id = "faultgraph"
        client_secret = "{SECRET}"
        [people]
        "{ADA}" = "admin"
        [groups]
        quality = "inspector"
        """
    )
    command = [home / "bin/kc.sh", "start-dev", "--import-realm", "--http-host=127.0.0.1"]
    command += ["--http-enabled=false", f"--https-port={ports['keycloak']}"]
    command += [f"--https-certificate-file={cert}", f"--https-certificate-key-file={cert}"]
    log = folder / "log"
    # Its own options would take most of the memory, and may clash with the user's.
    small = os.environ | {"JAVA_OPTS": "-Xmx768m"}
    with running(command, log, lambda: "Listening on" in log.read_text(), small):
        yield folder / "team.toml"


@pytest.fixture(scope="module", params=["direct", "proxied"])
def site(request, shared_workspace, ports, cert, rules, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp(request.param), ports[request.param]
    with ExitStack() as stack:
        if request.param == "direct":
            options = ["--host", "LocalHost", "--cert", cert]
        else:
            options = ["--host", PROXIED.upper(), "--proxy", "127.0.0.1"]
            config = folder / "nginx.conf"
            config.write_text(NGINX.format(port=ports["nginx"], cert=cert, app_port=port))
            nginx = ["nginx", "-p", folder, "-c", config, "-e", "stderr"]
            stack.enter_context(running(nginx, folder / "nginx", lambda: listens(ports["nginx"])))
        yield stack.enter_context(served(folder / "log", "--sign-in", rules, *options, port=port))


@pytest.fixture(scope="module")
def browser(ports):
    """It finds the proxy's name on nginx's port, and no name that isn't this machine's."""
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    names = f"MAP {PROXIED}:443 127.0.0.1:{ports['nginx']}, MAP localhost 127.0.0.1"
    options = [option.replace("rules=", f"rules={names}, ") for option in QUIET]
    # The certificate is the test's own.
    options.append("--ignore-certificate-errors")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=options)


@pytest.fixture
def page(browser, site: App):
    with browser.new_context(base_url=site.url) as window:
        window.set_default_timeout(60_000)
        yield window.new_page()


def sign_in_as(page, email):
    press(page, "Sign in")
    page.locator("#username").fill(email)
    page.locator("#password").fill(PASSWORD)
    page.locator("#kc-login").click()


def test_a_refusal_says_why_and_lets_someone_else_sign_in(page):
    page.goto("/")
    sign_in_as(page, EVE)
    sees(page, "The provider sent these groups: /paint.")
    press(page, "Sign out")
    expect(page.get_by_role("button", name="Sign out")).to_have_count(0)
    sign_in_as(page, ADA)
    sees(page, "The provider doesn't vouch for your email")
    expect(page.get_by_test_id("stTopNavLink")).to_have_count(0)


def test_an_inspector_releases_until_they_sign_out(page, site, wiring, tested):
    first, second = (tested(f"run{serial}", "02 09:00", serial=serial) for serial in "12")
    page.goto("/airframe?aircraft=bench&serial=1")
    sign_in_as(page, IVO)
    sees(page, f"{IVO}, inspector")
    cookies = page.context.cookies(site.url)
    assert "_streamlit_user" in {cookie["name"] for cookie in cookies}
    assert all(cookie["secure"] for cookie in cookies)
    entry(page, "Release")
    press(page, "Release")
    press(page, "Yes, record it")
    sees(page, "Recorded as")
    assert wiring.verdict_of(first).released["by"] == IVO
    with page.expect_download() as started:
        page.get_by_role("button", name="Report").first.click()
    assert IVO in started.value.path().read_text(encoding="utf-8")

    page.goto("/airframe?aircraft=bench&serial=2")
    entry(page, "Release")
    press(page, "Release")
    expect(page.get_by_role("dialog")).to_be_visible()
    other = page.context.new_page()
    other.goto("/")
    press(other, "Sign out")
    expect(other.get_by_role("button", name="Sign in")).to_be_visible()
    press(page, "Yes, record it")
    sees(page, "Sign in again")
    assert wiring.verdict_of(second).released is None

    # A copy of the cookie is worth nothing either.
    page.context.add_cookies(cookies)
    other.goto("/")
    sees(other, "Sign in again")
