"""Statistics, tables, figures and the HTML page. Reads records and never trains."""
