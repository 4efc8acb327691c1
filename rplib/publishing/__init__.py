"""From records to pages: the builder, and the tables and figures that chapters show."""
