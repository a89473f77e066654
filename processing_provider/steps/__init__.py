"""The parameters, inputs and outputs that several tools share."""
