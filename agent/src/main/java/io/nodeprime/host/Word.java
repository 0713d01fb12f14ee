package io.nodeprime.host;

import io.nodeprime.machineclass.Location;

/** A piece of text from the machine's configuration, and where it is set. */
public record Word(String text, Location location) {}
