"""AND/OR search over sets of states. It knows no domain: each supplies a `world.World`."""
