package io.nodeprime.admin.autoscaler;

import io.nodeprime.document.Value;
import io.nodeprime.problem.Problem;
import java.util.List;

/**
 * What an autoscaler must be told about one class.
 *
 * @param fields what goes into the pool's definition
 * @param notes what must be done elsewhere, such as in the autoscaler's flags, one line each
 * @param warnings what the class has and the fields cannot express
 */
public record AutoscalerConfig(Value fields, List<String> notes, List<Problem> warnings) {}
