/**
 * {@code publish} and {@code unpublish}: changing a running pool from outside the cluster.
 *
 * <p>A <em>revision</em> is one version of a class. During a rollout the class's ConfigMap holds
 * two, the current and the next, and a threshold that says which nodes get the next. A
 * <em>wave</em> moves the threshold past some more nodes, and waits until their agents report the
 * new revision.
 */
@NullMarked
package io.nodeprime.admin.publish;

import org.jspecify.annotations.NullMarked;
