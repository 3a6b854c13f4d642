"""Pay for first visits ahead of them: imports and query plans here, scripts in the browser."""

import logging
import threading
from contextlib import suppress

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from faultgraph import FaultgraphError
from faultgraph_app.pages import PAGES

_THREAD = "warming"
# The server compiles a query only once it has been asked for a few times.
_ROUNDS = 2


def warm_server() -> None:
    """Draw each page for nobody. With no session, no button is pressed and nothing is written."""

    def visit() -> None:
        for _, show in [*PAGES.values()] * _ROUNDS:
            with suppress(FaultgraphError):
                show()

    # Streamlit warns of each element that is drawn with no session.
    for name in list(logging.root.manager.loggerDict):
        if name.startswith("streamlit"):
            logging.getLogger(name).addFilter(lambda record: record.threadName != _THREAD)
    threading.Thread(target=visit, name=_THREAD, daemon=True).start()


def warm_browser() -> None:
    """The browser fetches each kind of element when it first meets one, so show it some, unseen."""
    if st.session_state.get("warmed"):
        return
    st.session_state["warmed"] = True
    with st.container(key="unseen"):
        st.plotly_chart(go.Figure([go.Scatter(y=[0]), go.Bar(y=[0])]), key="unseen chart")
        st.dataframe(pd.DataFrame({"": [0]}))
        st.code("", "cypher")
        st.download_button("-", "")
        for widget in (st.text_input, st.text_area, st.date_input, st.time_input):
            widget("-")
        st.number_input("-")
        st.checkbox("-")
        st.file_uploader("-")
        for choice in (st.selectbox, st.multiselect, st.segmented_control):
            choice("-", [""])
