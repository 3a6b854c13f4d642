"""The script that Streamlit runs for each page view. A job's process imports it too."""

if __name__ == "__main__":
    from faultgraph_app import frame

    frame.show()
