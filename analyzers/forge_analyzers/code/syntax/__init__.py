"""The engine that turns a file into flat records. It knows no language: it is handed one."""
