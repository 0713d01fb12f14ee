/** What is made before a machine boots: its image, its user data and the cluster's manifests. */
@NullMarked
package io.nodeprime.provision;

import org.jspecify.annotations.NullMarked;
