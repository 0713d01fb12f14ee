/** {@code userdata}: user data for cloud-init or Ignition that gives a machine its class. */
@NullMarked
package io.nodeprime.admin.userdata;

import org.jspecify.annotations.NullMarked;
