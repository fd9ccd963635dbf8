import { z } from 'zod';
import { QuestionStop } from '../../core/question/rules.js';
import { type Question, QuestionText } from '../../core/question/schema.js';
import { Stop } from '../../core/stop.js';
import { giveCommand, phrase } from '../../core/wording.js';
import { withoutLocalPathsDeep } from '../../text/local-paths.js';
import { redactDeep } from '../../text/redact.js';
import { type Tool, ToolError, tool } from './tool.js';

/** The `ask_maintainer` tool, which ends the conversation. The work goes on in a new one, with the answer. */
export function questionTool(asker: Pick<Question, 'role' | 'claim'>): Tool {
  const commits = asker.role === 'implementer' ? ' Commit what is finished first, since nothing else is kept.' : '';
  return tool({
    name: 'ask_maintainer',
    description: `Ends this conversation with one question for the maintainer. The work resumes with the answer, perhaps days later.${commits}`,
    input: QuestionText,
    async run(text) {
      if (text.recommended > text.options.length) throw new ToolError(`There is no option ${text.recommended}.`);
      // Cleaned now and not when it is posted, so that its digest is the same before and after it is stored.
      throw new QuestionStop({ ...withoutLocalPathsDeep(redactDeep(text)), ...asker });
    },
  });
}

/** For the planner, when there is nothing to plan because the issue is itself a question. */
export const onlyAQuestionTool: Tool = tool({
  name: 'only_a_question',
  description:
    'Ends the task if the issue only asks how or why something works, and reports no fault and wants no change. Call it at once, without reading the code. The maintainer is told how to get an answer.',
  input: z.object({}),
  async run() {
    throw new Stop(
      'only-a-question',
      'The issue asks for no change, so there is nothing to plan.',
      phrase`For an answer, ${giveCommand('ask')}. For a change after all, ${giveCommand('plan')} and say what it should be.`,
    );
  },
});
