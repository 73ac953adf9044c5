"""Tables in zarr stores, each node's cache of unpacked tables, and result journals."""
