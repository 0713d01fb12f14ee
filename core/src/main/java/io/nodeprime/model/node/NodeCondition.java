package io.nodeprime.model.node;

/** A condition of a Node, without its timestamps. The status is True, False or Unknown. */
public record NodeCondition(String type, String status, String reason, String message) {}
