"""Code that runs inside a host, and passes its events on to `misaka hook`."""
