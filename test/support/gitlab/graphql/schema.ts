// The part of GitLab's GraphQL schema that the test double answers. Add only what GitLab's own schema has.
import { buildSchema } from 'graphql';

const PAGE = 'first: Int, last: Int, after: String, before: String';
const TIMES = 'createdAfter: Time, createdBefore: Time, updatedAfter: Time, updatedBefore: Time';
const SORTS = 'CREATED_ASC CREATED_DESC UPDATED_ASC UPDATED_DESC';

const connection = (type: string, extra = '') => `
  type ${type}Connection { nodes: [${type}], edges: [${type}Edge], pageInfo: PageInfo!, ${extra} }
  type ${type}Edge { node: ${type}, cursor: String! }`;

const ISSUABLE = `
  id: ID!, iid: String!, title: String!, description: String, createdAt: Time!, updatedAt: Time!, closedAt: Time
  projectId: Int, userNotesCount: Int
  labels(${PAGE}): LabelConnection
  notes(filter: NotesFilterType = ALL_NOTES, ${PAGE}): NoteConnection!
  discussions(${PAGE}): DiscussionConnection!`;

const USER = 'id: UserID!, username: String!, name: String!, bot: Boolean!, state: UserState!, webUrl: String!';
const RESOLVABLE = 'resolvable: Boolean!, resolved: Boolean!, resolvedAt: Time, resolvedBy: UserCore';

export const schema = buildSchema(`
  scalar Time
  scalar UserID
  scalar NoteID
  scalar DiscussionID

  type Query {
    currentUser: UserCore
    project(fullPath: ID!): Project
    users(ids: [ID!], ${PAGE}): UserCoreConnection
    note(id: NoteID!): Note
  }

  type Project {
    id: ID!, fullPath: ID!, visibility: String, webUrl: String
    issue(iid: String): Issue
    issues(
      iids: [String!], state: IssuableState, labelName: [String], search: String, authorUsername: String
      confidential: Boolean, sort: IssueSort = CREATED_DESC, ${TIMES}, ${PAGE}
    ): IssueConnection
    mergeRequest(iid: String!): MergeRequest
    mergeRequests(
      iids: [String!], state: MergeRequestState, labels: [String!], labelName: [String], authorUsername: String
      sourceBranches: [String!], targetBranches: [String!], draft: Boolean, mergedAfter: Time, mergedBefore: Time
      sort: MergeRequestSort = CREATED_DESC, ${TIMES}, ${PAGE}
    ): MergeRequestConnection
  }

  type Issue { ${ISSUABLE}, state: IssueState!, author: UserCore!, confidential: Boolean!, webUrl: String! }

  type MergeRequest {
    ${ISSUABLE}, state: MergeRequestState!, author: MergeRequestAuthor, webUrl: String, draft: Boolean!
    sourceBranch: String!, targetBranch: String!, sourceProjectId: Int, targetProjectId: Int!
    diffHeadSha: String, diffRefs: DiffRefs, conflicts: Boolean!, commitCount: Int
    mergedAt: Time, mergeUser: UserCore, mergeCommitSha: String
    approvedBy(${PAGE}): UserCoreConnection
    reviewers(${PAGE}): MergeRequestReviewerConnection
  }

  type Note {
    id: NoteID!, body: String!, author: UserCore, system: Boolean!, internal: Boolean, url: String
    createdAt: Time!, updatedAt: Time!, lastEditedAt: Time, lastEditedBy: UserCore
    discussion: Discussion, position: DiffPosition, ${RESOLVABLE}
  }

  type Discussion { id: DiscussionID!, createdAt: Time!, notes(${PAGE}): NoteConnection!, ${RESOLVABLE} }
  type DiffPosition { diffRefs: DiffRefs!, filePath: String!, oldPath: String, newPath: String, oldLine: Int, newLine: Int }
  type DiffRefs { baseSha: String, startSha: String!, headSha: String! }
  type Label { id: ID!, title: String!, color: String!, description: String }
  type UserCore { ${USER} }
  type MergeRequestAuthor { ${USER} }
  type MergeRequestReviewer { ${USER}, mergeRequestInteraction: UserMergeRequestInteraction }
  type UserMergeRequestInteraction { approved: Boolean!, reviewState: MergeRequestReviewState }
  type PageInfo { hasNextPage: Boolean!, hasPreviousPage: Boolean!, startCursor: String, endCursor: String }

  ${['Issue', 'MergeRequest', 'Label'].map((type) => connection(type, 'count: Int!')).join('')}
  ${['Note', 'Discussion', 'UserCore', 'MergeRequestReviewer'].map((type) => connection(type)).join('')}

  enum UserState { active blocked }
  enum IssuableState { opened closed locked all }
  enum IssueState { opened closed locked all }
  enum MergeRequestState { opened closed locked merged all }
  enum IssueSort { ${SORTS} }
  enum MergeRequestSort { ${SORTS} }
  enum NotesFilterType { ALL_NOTES ONLY_COMMENTS ONLY_ACTIVITY }
  enum MergeRequestReviewState { UNREVIEWED REVIEW_STARTED REVIEWED REQUESTED_CHANGES APPROVED UNAPPROVED }
`);
