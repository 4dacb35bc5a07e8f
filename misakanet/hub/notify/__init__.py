"""Cards and notices that go out to each channel."""
