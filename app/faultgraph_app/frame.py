"""The pages, and what stands around each: sign-in, menu, notices and the database's absence."""

from pathlib import Path

import streamlit as st

from faultgraph import FaultgraphError
from faultgraph.words import ServerError
from faultgraph_app import connection, forms, jobs, problems, sign_in, text
from faultgraph_app.views import cypher, importing, models, overview
from faultgraph_app.views.rigs import run as rig_run
from faultgraph_app.views.wiring import about, airframe, explorer, fleet, plan, work_list

# In the order of the menu. A path never changes, since links hold it.
PAGES = {
    "overview": ("Overview", overview.show),
    "airframe": ("Airframe", airframe.show),
    "work-list": ("Work list", work_list.show),
    "plan": ("Plan", plan.show),
    "fleet": ("Fleet", fleet.show),
    "about": ("Wire", about.show),
    "explorer": ("Explorer", explorer.show),
    "rudder": ("Rudder", rig_run.show),
    "models": ("Models", models.show),
    "import": ("Import", importing.show),
    "cypher": ("Cypher", cypher.show),
}


def show() -> None:
    st.set_page_config(page_title="Faultgraph", page_icon="✈", layout="wide")
    text.use_styles()
    if not _admitted():
        return
    page = st.navigation(
        [
            st.Page(draw, title=title, url_path=path, default=path == "overview")
            for path, (title, draw) in PAGES.items()
        ],
        position="top",
    )
    if st.session_state.setdefault("page", page.title) != page.title:
        st.session_state["page"] = page.title
        forms.empty_all()
    # In containers that are always there, so that a notice doesn't shift and rebuild the page.
    with st.container(key="unseen"):
        script = Path(__file__).with_name("history.js").read_text(encoding="utf-8")
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
        forms.remember_signer()
    with st.container(key="notices"):
        forms.show_notice()
        jobs.show(page.title)
    forms.restore_typed()
    try:
        with problems.in_place():
            page.run()
    except ServerError as error:
        forms.keep_typed()
        connection.wait_for_database(error)
    else:
        forms.drop_typed()


def _admitted() -> bool:
    try:
        person = connection.person()
    except FaultgraphError as error:
        st.title("Faultgraph")
        if has_signed_in := st.user.get("is_logged_in"):
            text.problem(str(error))
        with st.container(horizontal=True):
            if st.button("Sign in", type="primary"):
                st.login()
            if has_signed_in:  # or the provider would only send the same person back
                st.button("Sign out", on_click=_sign_out)
        return False
    if person:
        with st.container(key="person", horizontal=True, vertical_alignment="center"):
            text.quiet(f"{person.name}, {person.role}")
            st.button("Sign out", on_click=_sign_out, type="tertiary")
    return True


def _sign_out() -> None:
    sign_in.sign_out(st.user.to_dict())
    st.logout()
