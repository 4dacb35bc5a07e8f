"""The review page: server-rendered, with no script and no build step."""
