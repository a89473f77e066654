"""Colours, drawings, figures and reports. The science never imports these."""
