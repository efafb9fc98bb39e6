"""Playbooks and the facts they need."""
