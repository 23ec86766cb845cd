"""`forge prove`: experiments in a scratch copy, which show whether the tests hold a change."""
