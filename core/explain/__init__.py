"""Why a model gives the risk that it gives."""
