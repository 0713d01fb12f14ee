package io.nodeprime.agent.render.kubelet;

import io.nodeprime.problem.Location;

/** A value and where it is set. */
public record Placed<T>(T value, Location location) {}
