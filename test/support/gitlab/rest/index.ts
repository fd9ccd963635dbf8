import { issueRoutes } from './issues.ts';
import { labelRoutes } from './labels.ts';
import { mergeRequestRoutes } from './merge-requests.ts';
import { noteRoutes } from './notes.ts';
import { peopleRoutes } from './people.ts';
import { pipelineRoutes } from './pipelines.ts';
import { projectRoutes } from './projects.ts';
import { repositoryRoutes } from './repository.ts';

/** The first that matches is taken. */
export const routes = [
  ...peopleRoutes,
  ...projectRoutes,
  ...repositoryRoutes,
  ...labelRoutes,
  ...issueRoutes,
  ...mergeRequestRoutes,
  ...noteRoutes,
  ...pipelineRoutes,
];
