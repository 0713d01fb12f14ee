/** {@code manifests}: the cluster's policies, grants and published classes. */
@NullMarked
package io.nodeprime.admin.manifests;

import org.jspecify.annotations.NullMarked;
