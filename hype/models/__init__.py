"""Encoders, attention, backbones and heads."""
