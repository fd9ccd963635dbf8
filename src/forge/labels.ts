import type { LabelStyle } from '../core/ledger/labels.js';
import type { Thread } from '../core/thread.js';

/**
 * People without write access can set labels too. So a label may stop work or order it, but only the event of a
 * maintainer adding one starts any.
 */
export interface Labels {
  set(thread: Thread, name: string, present: boolean): Promise<void>;
  /**
   * Creates the label if it is missing. An existing one only gets `mark` added to its description. Warns and returns
   * false if the token may not create it.
   */
  ensure(name: string, look: LabelStyle): Promise<boolean>;
}
