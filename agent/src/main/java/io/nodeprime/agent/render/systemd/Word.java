package io.nodeprime.agent.render.systemd;

import io.nodeprime.problem.Location;

/** A piece of text from the machine's configuration, and where it is set. */
public record Word(String text, Location location) {}
