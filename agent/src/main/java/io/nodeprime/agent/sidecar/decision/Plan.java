package io.nodeprime.agent.sidecar.decision;

import io.nodeprime.agent.sidecar.view.Report;
import java.util.List;

/**
 * A decision.
 *
 * @param steps each valid for the version of the Node that was decided on. The loop takes the first
 *     that is not backing off, and decides again
 */
public record Plan(List<Step> steps, Report report) {}
