"""The script that Streamlit runs for each page view."""

import streamlit as st

from faultgraph.words import ServerError
from faultgraph_app import connection, forms, jobs, problems, text, warming
from faultgraph_app.pages import PAGES

st.set_page_config(page_title="Faultgraph", page_icon="✈", layout="wide")
text.use_styles()
page = st.navigation(
    [
        st.Page(show, title=title, url_path=path, default=path == "overview")
        for path, (title, show) in PAGES.items()
    ],
    position="top",
)
# In a container that is always there, so that a notice doesn't shift and rebuild the page.
with st.container(key="notices"):
    forms.show_notice()
    jobs.show(page.title)
try:
    with problems.in_place():
        page.run()
except ServerError as error:
    connection.wait_for_database(error)
if page.title == "Overview":  # where a visit starts, and the lightest page
    warming.warm_browser()
