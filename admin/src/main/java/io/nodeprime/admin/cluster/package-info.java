/** An administrator's way into a cluster, through fabric8's client. */
@NullMarked
package io.nodeprime.admin.cluster;

import org.jspecify.annotations.NullMarked;
