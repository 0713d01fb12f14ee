package io.nodeprime.agent.sidecar.decision;

import java.util.List;
import java.util.Map;

/**
 * What has gone wrong outside the decision, in words for the user.
 *
 * @param refusals the steps that the API server keeps refusing
 * @param outages why requests keep failing without a refusal
 */
public record Diagnostics(
    Map<Step.Kind, String> refusals, List<String> outages, List<String> warnings) {}
