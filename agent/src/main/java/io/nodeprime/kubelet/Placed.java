package io.nodeprime.kubelet;

import io.nodeprime.machineclass.Location;

/** A value and where it is set. */
record Placed<T>(T value, Location location) {}
