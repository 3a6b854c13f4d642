"""The script that Streamlit runs for each page view."""

import streamlit as st

from faultgraph import FaultgraphError
from faultgraph.words import ServerError
from faultgraph_app import connection, text
from faultgraph_app.views import cypher, explorer, importing, models, overview, rudder, work_list

st.set_page_config(page_title="Faultgraph", page_icon="✈", layout="wide")
text.use_styles()
page = st.navigation(
    [
        st.Page(overview.show, title="Overview", default=True),
        st.Page(work_list.show, title="Work list", url_path="work-list"),
        st.Page(explorer.show, title="Graph explorer", url_path="explorer"),
        st.Page(rudder.show, title="Rudder", url_path="rudder"),
        st.Page(models.show, title="Models", url_path="models"),
        st.Page(importing.show, title="Import", url_path="import"),
        st.Page(cypher.show, title="Cypher", url_path="cypher"),
    ],
    position="top",
)
try:
    page.run()
except ServerError as error:
    connection.wait_for_database(error)
except FaultgraphError as error:
    text.problem(str(error))
