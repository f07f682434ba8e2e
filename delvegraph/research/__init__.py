"""The logic of research. It touches nothing by itself: each function is handed the tools that it uses."""
