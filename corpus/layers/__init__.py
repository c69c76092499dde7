"""A project's layers: models' predictions, from files or from recognisers that jobs run."""
