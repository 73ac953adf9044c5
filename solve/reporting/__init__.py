"""Result files as a page of tables and charts, and as tables for a paper."""
