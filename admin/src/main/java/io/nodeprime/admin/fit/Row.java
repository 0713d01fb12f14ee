package io.nodeprime.admin.fit;

import io.nodeprime.admin.scheduling.Truth;
import io.nodeprime.admin.scheduling.Workload;
import java.util.List;

/** The answer for one workload. Deadlocks are not here, since they are faults of a class. */
record Row(Workload workload, Group group, Truth fits, List<Finding> findings) {}
