package io.nodeprime.admin.scheduling;

/**
 * What one taint, selector or affinity rule says about a pod on a class.
 *
 * @param fix empty when there is nothing to do
 */
public record Reason(Verdict verdict, String message, String fix) {}
