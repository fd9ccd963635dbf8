export const id=1207;export const ids=[1207];export const modules={31207:((e,t,n)=>{n.d(t,{Lk:()=>judgeFindingsTask,Wn:()=>coverageTask,ty:()=>judgeCiTask});var r=n(42047),i=n(35439),a=n(60886),o=n(97729),s=n(47850),c=n(48144),l=n(61114),u=n(5071),d=n(31466),f=n(50097),p=n(49556),m=n(19428),h=n(20125);let g=r.Ikc({criteria:r.YOg(r.Ikc({criterion:r.Whr().describe(`Its number.`),note:r.YjP().max(300).describe(`What is lacking. Empty when it is covered.`),task:r.Whr().nullable().describe(`The covering task's number, or null when it is missing.`)}))});function coverageTask(e,t,n){return{role:`judge`,system:`You check a plan against the criteria of the issue that it is meant to resolve, before a maintainer approves it.

The criteria are excerpts, so read each in the light of the issue. For each, name the task that will make it true when
carried out as written. Go by what a task does, not by words that it shares with the criterion. A criterion that asks for
something to stay as it is counts as covered by a task that keeps or tests it. If no task meets it, or meets only a part, it
is missing: say what is lacking, in a few words of the criterion's language.`,tools:[],result:g,briefing:(0,c.ml)((0,c.P6)(e),(0,c.uW)(`criteria`,(0,c.rX)(t)),(0,c.uW)(`plan`,(0,p.L$)(n))),instruction:`Map each criterion to its task.`,objection({criteria:e}){if(e.length!==t.length||e.some(({criterion:e},t)=>e!==t+1))return`Give one entry for each criterion, in order from 1 to ${t.length}.`;let r=e.find(({task:e})=>e!==null&&!n.tasks[e-1]);return r&&`There is no task ${r.task}.`}}}let _=`You judge what reviewers found in a change. A finding that you confirm as CRITICAL or HIGH holds the change back
until it is fixed; one that you refute is dropped, and people see only your reason. The checkout is at the change's head.

Try to refute each finding. Walk its repro through the real code, line by line; where the harness ran it, check that the
output shows this fault and not a mistake in the script. A script that exits 0 does not clear the code: it may have crashed
partway, tried another case, or printed the fault in other words than were looked for. Look for the guard, the caller's
promise or the test that the reviewer missed. A fault that was there before and that this change was not meant to fix is refuted.

- CONFIRMED, confidence 85 to 100: you traced the failure in the code or saw it reproduced, or saw the rule and its breach.
- PLAUSIBLE, at most 79: you could neither refute nor trace it, as when it rests on an outside API that you cannot read.
- REFUTED: it does not happen.
- DUPLICATE: another finding has the same cause and the same fix. Keep the clearer one.
- RESOLVED: only for a finding marked "earlier", when the code now puts it right.

Two findings conflict when both stand and fixing either one breaks what the other asks for. If the code or a written rule
shows which is right, refute the other. If not, it is the maintainer's choice: name the other in \`conflictsWith\`.

Set each severity yourself. Severity and confidence count only for CONFIRMED and PLAUSIBLE.
${m.oC}

${f.R}
${f.N}`,v=r.Ikc({rulings:r.YOg(o.qQ)}),y={reproduced:`reproduced`,"not reproduced":`not reproduced`,passed:`exited 0 without printing that text, which settles nothing by itself`,"could not be run":`could not be run`},b={reproduced:`it fails`,"not reproduced":`it passes`,passed:`it no longer fails, but may be flaky or may not have run`,"could not be run":`it could not be run`},reproResultText=({outcome:e,output:t})=>`Result: ${y[e]}.
${t}`;function failingTestText({title:e,rule:t,explanation:n,ran:r,tried:i=[]},a){return[e,`The tester's reason: ${n}`,t&&`It is meant to check: ${t}`,(0,c.uW)(`test`,a.content,`${a.path}; not in the checkout`),`Command: ${a.run}`,(0,c.uW)(`on-base`,a.base.output,`it ${h.K5[a.base.outcome]}`),r?(0,c.uW)(`on-head`,r.output,b[r.outcome]):`It could not be run on this head.`,...i.map(({outcome:e,evidence:t})=>`The fixer says "${e}": ${t}`)].filter(Boolean).join(`
`)}function candidateText(e){if(e.test)return failingTestText(e,e.test);let{file:t,line:n,title:r,quote:i,explanation:a,rule:o,repro:s,noReproBecause:c,basis:l,severity:u,tried:d=[]}=e;return[`${t}:${n}: ${r} (${u}, ${l})`,`Code:
${i}`,a,e.outdated&&`This was raised on an earlier commit, and its quotation is not in the file now. Rule REFUTED if the fault is not there either.`,o&&`Rule: ${o}`,e.lastLine&&`Suggestion, in place of lines ${n} to ${e.lastLine}:
${e.suggestion}`,s?`Repro: ${s}`:`No repro: ${c}`,e.ran&&`The harness ran, looking for "${e.ran.shows}": ${e.ran.run}
${reproResultText(e.ran)}`,...d.map(({outcome:e,evidence:t})=>`The fixer says "${e}": ${t}`)].filter(Boolean).join(`
`)}function judgeFindingsTask(e,t,{tree:n,runRepro:i}){let s=e.map(e=>(0,c.uW)(`finding`,`id: ${e.id}
${candidateText(e)}`,e.tried?`earlier`:e.lens)),comesFrom=t=>e.some(({lens:e})=>e===t),l=(t.order.dismissed??[]).map((e,t)=>(0,a.j4)(t)),u=t.ownLenses.filter(({name:e})=>comesFrom(e));return{role:`judge`,system:_,tools:[...(0,m.uY)(n,t),...i?[function reproTool(e){return(0,d.z6)({name:`repro`,description:"Runs a finding's repro in the sandbox. One that prints `shows` and fails is kept, and run again after the fix. So run only the failing case itself, never a control or a fix.",input:o.eF.extend({id:r.YjP().describe(`The finding's.`)}),subject:({id:e})=>e,run:async({id:t,...n})=>reproResultText(await e(t,n))})}(i)]:[]],result:v,briefing:(0,c.ml)((0,m.dk)(t),comesFrom(`scope`)&&(0,m.DU)(t.order),...s),instruction:(0,c.ml)(`Rule on every finding.`,t.since&&`This is a later review, and the briefing's diff has only what changed since an earlier commit was reviewed. The \`diff\` tool
shows the whole change against the base. A fault anywhere in that counts, even if the earlier review missed it: "there before"
means on the base. A finding whose code is not in the briefing's diff is not for that reason fixed or wrong, so read its file.`,i&&"A finding about behaviour whose repro has not run is best settled by running it: use `repro`.",e.some(({test:e})=>e)&&`A finding with a \`test\` comes from a tester who wrote it from the issue and the base, and never saw the change. The
harness ran it, and it fails on the head. So either the change is wrong or the test is, and you decide which. Ask whether
every correct resolution of the issue must pass it. What the change does is no evidence of what it should do.

- The change is wrong (CONFIRMED) if the test expects what the issue or the maintainer asks for, the same for another input
  with the same cause, an interface that was promised, or behaviour of the base that nobody asked to alter. Failing on
  the base too is no defence where the cause is the issue's. Unlike a reviewer's finding, it then holds the change
  back at MEDIUM too, unless you call it LOW: keep that
  for a difference that no user would mind.
- The test is wrong (REFUTED) if it fails through a slip of its own, guesses a name or a wording, picks one of several valid
  designs, pins behaviour that had to change, or demands a fix for another fault. It is then never run again, so if any
  of its failing cases is right, confirm it and say which.

Where another finding has the same cause, keep the one with a test, since the fixer can run it.`,e.some(({tried:e})=>e)&&`Findings marked "earlier" come from a previous round, and their lines and quotations may be out of date. Rule RESOLVED if the
code now puts it right, REFUTED if it never was a fault, and CONFIRMED if it is still there. The fixer's word is no evidence.`,e.some(({file:e})=>t.lockFiles.includes(e))&&m.xW,l.length>0&&`A maintainer has dismissed the findings under \`dismissed\`. If a new finding is one of those in other words, with the same
cause and the same fix, rule DUPLICATE and give that id, such as dismissed-1. A different fault is not dismissed just because
it is in the same line or function: rule on it as on any other.`,e.some(({lastLine:e})=>e)&&"A person can commit a suggestion with one click, so set `suggestionIsRight` only after reading it in place of the quoted\nlines. Do not run it.",comesFrom(`scope`)&&`A finding on scope says that the diff is not what the claims say, and blocks the merge whatever its severity. Confirm it
only if the person who merges would be misled; that the fault was there before is no defence where a claim says it is gone.`,u.length>0&&`The maintainers wrote these lenses. For a finding from one, what the lens forbids is a fault even if the code works, and a
severity that it sets holds.`,...u.map(({name:e,text:t})=>(0,c.uW)(`lens`,t,e))),objection:({rulings:t})=>(0,o.lt)(e,t,l)}}let x=r.Ikc({checks:r.YOg(r.Ikc({check:r.Whr().describe(`Its number.`),explanation:(0,i.Q)(400).describe(`What in the log and the diff settles it.`),caused:r.zMY()}))});function judgeCiTask(e,t,n){return{role:`judge`,system:`You decide, for each failed CI check on a pull request, whether the change caused it. What you blame on the change goes
to a fixer who will edit the code; the rest goes to a person. Editing code over somebody else's failure is the worse mistake.

It is the change's doing when you can connect the failure to the diff: it touches the failing code or what that code uses,
or it breaks a lint, a build or a platform that CI covers. It is not when the base fails in the same way, when the cause is
the network, a runner, a missing secret or a service, or when the log shows no connection. A check that fails on the base
can still have a new failure in it, so compare the logs. The checkout is at the change's head.

No edit can satisfy a rule about the pull request's title or its commit messages, so such a failure is never the change's
doing. Say that the setting \`patterns.title\` or \`patterns.commit\` gives them their form.`,tools:[...(0,u.W)(n.tree,[n.logs]),(0,l.d)(n.history)],result:x,briefing:(0,c.ml)((0,c.uW)(`diff`,(0,s.it)(t,1e5)),...e.map((e,t)=>(0,c.uW)(`failed-check`,e,`number ${t+1}`))),instruction:`Rule on every failed check.`,objection:({checks:t})=>t.length===e.length&&t.every(({check:e},t)=>e===t+1)?void 0:`Give one entry for each check, in order from 1 to ${e.length}.`}}}),94502:((e,t,n)=>{n.d(t,{n:()=>lensPrompt});var r=n(94907),i=n(48144);let a={correctness:`Does the change really do what it is for, and where it fixes a bug, at the cause? Then hunt where failure costs most:
trust boundaries, lost or corrupted data, steps that run twice or stop halfway, and only then ordinary wrong results at
the edges. Follow each changed function to every way in: other callers, error and retry paths, other settings, data
written before this change. Check that docs, comments and error messages still tell the truth. If a finding rests on how
an outside API behaves and you could not read that here, its basis is INFERRED.`,conventions:`Hold the change against the rules that the project has written down: the conventions in the briefing,
and what a README, a guide for contributors or lint and editor settings among the files state. A folder's conventions
hold only below it, and there the nearest wins. A rule that this very change adds, alters or removes counts as it stood before.
Each finding quotes the rule that is broken, word for word and with its file, in \`rule\`. Where no written rule is broken
there is no finding.`,coverage:`For each behaviour that the change adds or alters, find the test that would fail if it were undone.
Report behaviour that has none, tests that would pass without the change or assert nothing, existing tests that were
loosened or removed, and tests that never run because the checks, the runner, the build or a module list do not pick
them up. Quote the untested code or the faulty test, and give the missing test as the repro, with no script.`,security:`Find what the change lets somebody do that they should not. Start from what an outsider controls (requests, files, names,
headers, event payloads) and follow it to where it acts: a query, a shell, a path, a page, an address that is fetched, a
deserialiser, a log. Look also for a check of identity or ownership that is missing or comes too late, secrets that are
committed or shown, weakened cryptography, and wider permissions in workflows and settings. A finding names who attacks,
what they send and what they gain. With no way in from outside there is none, and hardening that would merely be nice is
none. A script shows the hole with a harmless marker, inside the copy, and reaches for no network.`,performance:`Find what the change makes slow or large at sizes that this project really meets: work that grows faster than its input,
a query or a request for each item, the same thing computed again in a loop, reads and caches without a bound, blocking
calls where others wait, a pattern that backtracks. Read the callers to learn how often the code runs and on how much, and
say in the finding at what size it hurts. Code that runs rarely or on a handful of items is no finding. A script counts
calls or steps; it never measures time.`,scope:`Hold the diff against the claims in the briefing: the pull request's text, its summary, and each issue that merging would
close. The diff is the truth. Report a claim that it does not make good, an issue that would be closed with part of what it
asks undone, and a change of behaviour that no claim would lead a reader to expect. Tests, docs and small tidying that go with
the work need no mention, and a brief description is no fault. Whether the code is free of bugs is another lens's question.
Every finding that stands blocks the merge, so report only what would mislead the person who merges. Put the claim in \`rule\`,
word for word and with where it stands; for an unannounced change, the claim that it goes beyond. Quote the code nearest to
the gap, and say whether the code or the claim should change.`};function lensPrompt(e,t){let n=t?.paths.length&&`It covers only the files under these paths, and each finding quotes one of them: ${t.paths.join(`, `)}`;return(0,i.ml)(`Your lens is ${e}. ${(0,r.qi)(e)?a[e]:"The maintainers wrote it, and it follows. Report only what it asks about, and where it sets a severity, use that. When a\nfinding breaks one of its sentences, quote that in `rule`."}`,t&&(0,r.qi)(e)&&`The maintainers add what follows.`,(0,i.uW)(`lens`,t?.text),n||``)}}),19428:((e,t,n)=>{n.d(t,{xW:()=>S,oC:()=>b,dk:()=>changeSections,DU:()=>claimSections,UJ:()=>coveredBy,Oe:()=>reviewTask,uY:()=>reviewTools});var r=n(42047),i=n(6644),a=n(47978),o=n(25237),s=n(60886),c=n(97729),l=n(47850),u=n(53966),d=n(48144),f=n(36656),p=n(86486),m=n(31466);let h=m._Y-2e3;function diffTool(e){return(0,m.z6)({name:`diff`,description:`Shows the whole change against the base: of one file or folder, or of all. A long diff comes in pages.`,input:r.Ikc({path:r.YjP().optional(),page:(0,p.w)(1).optional()}),subject:({path:e=``})=>e,async run({path:t=``,page:n=1}){let r=t.replace(/^\.(?:\/|$)|\/$/g,``),matches=e=>!r||`${e}/`.startsWith(`${r}/`),i=e.filter(({path:e,oldPath:t=e})=>matches(e)||matches(t));if(i.length===0)return`Nothing that is reviewed differs from the base there.`;let{parts:a,unsplittable:o}=(0,f.wN)(i,{size:h,maxParts:1/0}),s=a[n-1];if(!s)throw new m.v4(`The last page is ${a.length}.`);let c=[a.length>1&&`[page ${n} of ${a.length}]`,o.length>0&&`[not shown, for a very long line; use read: ${o.join(`, `)}]`];return s.diff+c.filter(Boolean).join(`
`)}})}var g=n(61114),_=n(5071),v=n(94502),y=n(50097);let b=`CRITICAL: data loss, a security hole, or the main use broken.
HIGH: a wrong result or a crash that real use will meet, the issue's goal missed, or its fix left with no test that would catch a relapse.
MEDIUM: a fault in a rare case, a gap in the tests, a written rule broken, or docs made untrue.
LOW: small and optional.`,x=`You review a change to a repository, through one lens. Other reviewers have the other lenses. The checkout is at the
change's head; you can read it, but not run or change anything. The briefing's \`issue\` says what the change is for. It may
be the author's own description, and is then no evidence of what the code does.

Report only faults that this change brings in or was meant to fix, and only after reading enough around the diff to be
sure. A judge will try to refute each finding, and a false one costs a maintainer's time. Taste is not a finding. A good
change has none, and an empty list is then the right answer.

Code discards a finding whose quotation is not in the file that it names. Give each a repro if there can be one. Where
a few lines can show wrong behaviour, give them as \`script\` too: the harness runs it, and the judge sees what it did.
Report each fault once, and all that you find, however many: one that you leave out may never be found again.
Confidence is the chance, out of 100, that the fault is real. Severity is what it costs if it is:
${b}

${y.R}
${y.N}`,S=`For a lock file, the diff has a line for each changed package in place of the file's own lines. New versions are routine, and
no finding unless you can show what they break here. What deserves a finding is a change that nothing in the issue or the
manifest explains: a package that now comes from another registry, address or repository, a checksum that changed or went
missing while the version stayed, a downgrade, or a name that imitates another. Such a change needs no repro:
its line of the summary is the evidence, and is what a finding quotes.`,C=2e4,w=r.Ikc({findings:r.YOg(c.wI)});function proofAsText({verdict:e,why:t,run:n,symptom:r,files:i,red:a,tests:o=[],readsSource:s=[]}){if(e!==`proven`)return`Not proven. ${t}`;let c=`the base with the test's lines in ${i.join(`, `)||`no file`}`;return(0,d.ml)(`\`${n}\` passes with the change. On ${c}, it fails${r?` with "${r}"`:``}:
${a?.digest}`,o.length>0&&`These tests failed there and pass now: ${o.join(`; `)}`,s.length>0&&`The test seems to read the source text of ${s.join(`, `)}, and code could not tell whether it runs it too. Does it check what the code does, or only search its text? If it only searches the text, the fix has no test, and that is a HIGH finding.`)}let T={passed:`passed`,failed:`failed`,"failing-before":`fails, and failed in the same way on the base`,inconclusive:`fails, also on the base, and nothing shows that the change adds no failure`,"no-tests":`ran no test`,"not-needed":`not run, since none of its paths changed`};function checkResultText({name:e,run:t,cwd:n,added:r,status:i,why:a,tests:o,missingTests:s=[]}){return[`${e}${n?` (in ${n})`:``}${r?` (added with the change)`:``}: ${t}`,`Result: ${T[i]}.${a?` ${a}`:``}`,o&&`Tests: ${o.passed} passed, ${o.failed} failed, ${o.skipped} skipped.`,s.length>0&&`Run on the base, and gone now: ${s.join(`; `)}`].filter(Boolean).join(`
  `)}function checksSection({exam:e,checkResults:t=[]}){if(t.length>0)return(0,d.uW)(`checks`,t.map(checkResultText).join(`
`),`as the harness ran them on this head`);let n=e?.checks.map(({name:e,run:t})=>`${e}: ${t}`).join(`
`);return(0,d.uW)(`checks`,n,`the harness has not run them on this head`)}function hunksAsText(e){let{untested:t,commands:n,explanation:r}=e;return(0,d.ml)(t.length>0&&`${n.join(` and `)} still passed without each of the hunks that start at: ${t.map(o.Z9).join(` `)}`,t.length>0&&r&&`The author's answer, which is no evidence: ${r}`,...(0,o.em)(e).map(({reason:e,places:t})=>`Not known, because ${e}: ${t.join(` `)}`),(0,o.cX)(e)>0&&`${(0,o.cX)(e)} more are untested or not known.`)}function dismissedText({dismissed:e=[]}){let t=e.map(({file:e,title:t,quote:n,explanation:r},i)=>[`${(0,s.j4)(i)}, in ${e}: ${t}`,n&&`Code: ${n}`,r].filter(Boolean).join(`
`));return(0,d.ml)(...t)}function sinceSections({whole:e,fromBase:t,moved:n}){let list=e=>(0,l.it)(e.join(`
`),C);return(0,d.ml)((0,d.uW)(`moved`,list(n.map(({from:e,to:t})=>`${e} -> ${t}`)),`since that review`),(0,d.uW)(`from-base`,list(t),`for these files, the diff above is the whole change against the base`),(0,d.uW)(`whole-change`,list(e.map(({path:e})=>e)),"all of its files; the `diff` tool shows them"))}function reviewTools(e,{history:t,since:n}){return[...(0,_.W)(e),(0,g.d)(t),...n?[diffTool(n.whole)]:[]]}function changeSections({order:e,diff:t,leftOut:n,guides:r,part:a,since:o,testChanges:s}){let c=(0,i.Xo)(s).map(({label:e,places:t,more:n})=>`${e}: ${t.join(` `)}${n>0?` and ${n} more files`:``}`);return(0,d.ml)((0,d.P6)(e.issue),(0,d.uW)(`agreed`,e.agreed,`what the maintainer approved or asked for`),(0,d.uW)(`dismissed`,dismissedText(e),`a maintainer has dismissed these; the same fault in other words is no finding, but another fault in the same code is`),(0,d.Eg)(r),(0,d.uW)(`setup`,e.exam?.setup.join(`
`),e.checkResults?`ran before the checks, and runs before any script`:`runs before any script`),checksSection(e),(0,d.uW)(`diff`,t||o&&`No file to review has changed.`,[o&&`only what changed since the last complete review`,a?.name].filter(Boolean).join(`; `)),o&&sinceSections(o),(0,u.ZF)(t)&&(0,d.uW)(`diff-marks`,u.GC),(0,d.uW)(`proof`,e.proof&&proofAsText(e.proof),`what the harness saw; a test that misses the reported fault is a finding`),(0,d.uW)(`untested-hunks`,e.hunks&&hunksAsText(e.hunks),`code took each hunk out in turn; one is a finding only if it is needless, or is behaviour that deserves a test`),(0,d.uW)(`test-changes`,c.join(`
`),`found by code; each is a finding unless the work calls for it`),(0,d.uW)(`elsewhere`,(0,l.it)(a?.elsewhere.join(`
`)??``,C),`changed too, but not in this part`),(0,d.uW)(`left-out`,(0,l.it)(n.join(`
`),C),`generated and binary files that changed too; not yours to review`))}function claimSections({claims:e=[]}){return(0,d.ml)(...e.map(({about:e,text:t})=>(0,d.uW)(`claim`,t,e)))}function coveredBy(e,{ownLenses:t}){let n=t.find(({name:t})=>t===e)?.paths??[];return n.length>0?(0,a.fU)(n):()=>!0}function reviewTask(e,t,n){let{earlier:r,unjudged:i=[]}=t.order,a=[...r,...i.filter(({quote:e})=>e)].map(({file:e,title:t})=>`${e}: ${t}`),o=t.ownLenses.find(({name:t})=>t===e),s=coveredBy(e,t),c=!1;return{role:`reviewer`,label:t.part?`${e}, ${t.part.name}`:e,system:x,tools:reviewTools(n.tree,t),result:w,briefing:(0,d.ml)(changeSections(t),(0,d.uW)(`files`,t.guides.layout),(0,d.uW)(`known`,a.join(`
`),`the judge rechecks these; do not repeat them`),e===`scope`&&claimSections(t.order)),instruction:(0,d.ml)((0,v.n)(e,o),t.lockFiles.length>0&&S,t.since&&`This is a later review. An earlier commit of this change was reviewed, and the briefing's diff runs from that commit to
the head, so a line that it removes may be the change's own. Apply your lens to that diff. Look for faults in the new lines,
for what they break in the rest of the change, and for a fix, a guard or a test that they take back. An edit that answers a
known finding is new code too, and can have a fault of its own.

The rest of the change is in the checkout, and the \`diff\` tool shows all of it against the base. Look there before you call a
fix, a caller or a test missing. The briefing's other sections are about the whole change. Do not go through the parts that
were reviewed again, but report a fault that you come across in them.`,t.part&&`The change is too large for one review, and the diff in the briefing is one part of it; a long file may go on in another.
Other reviewers have the other parts. Report only faults of this part. The checkout holds the whole change, so look there
before you call a fix, a caller or a test missing.`,!t.order.exam&&"None of this change's code will be run, so give no `script`."),onBegin:n.onBegin,async objection({findings:t}){for(let n of t){if(!n.repro&&!n.noReproBecause)return`"${n.title}" needs a repro, or the reason for none.`;if(e===`conventions`&&!n.rule)return`"${n.title}" must quote the rule that is broken.`;if(e===`scope`&&!n.rule)return`"${n.title}" must quote the claim in \`rule\`.`;if(!s(n.file.replace(/^\.\//,``)))return`"${n.title}" is in a file that your lens does not cover. Quote one that it does, or withdraw it.`}let r=[];for(let e of c?[]:t)await n.isQuoted(e)||r.push(e.title);if(c=!0,r.length!==0)return`The quotation is not in the named file for: ${r.join(`; `)}. Copy it exactly or withdraw the finding, and submit the whole list again.`}}}}),20125:((e,t,n)=>{n.d(t,{K5:()=>u,lH:()=>testerTask});var r=n(42047),i=n(35439),a=n(21016),o=n(48144),s=n(50097),c=n(49556);let l=`Somebody has made a change that is meant to resolve the issue in the briefing, and their own tests pass. Such changes are
often still wrong: they cure the reported input and not its cause, or they break something next to it. You write the
tests that would tell. You will never see the change, so that you cannot share its blind spots. Do not look for it. The
checkout is the code before it, called the base. The harness later runs your tests on the changed code.

A good test passes with every correct change, and fails with a plausible wrong one. First read the code that the issue
is about, its callers and its tests. Work out the cause, and how a hasty engineer might get it wrong. Then write:

1. A test for each criterion that running code can check, with the issue's own example if it has one.
2. Tests for siblings: other inputs, options and entry points that meet the same fault, or that the request plainly
   covers. Use values that are not in the issue, so that a change made to fit its example fails. Derive what you expect
   from the requirement, and check your arithmetic.
3. Tests for what must stay as it is: behaviour that works on the base, and that a change in this place could break.
   Choose what the existing tests miss, since they are run anyway. Look at the other side of each condition that a fix
   would add or move, and at the other callers of the code that it would touch. Keep these in files apart from the rest.

Expect only what the issue, the maintainer, the docs or today's deliberate behaviour requires. Where correct changes
could differ, as in the wording of a message, the class of an error or an order that nobody promised, accept them all.
Leave out faults that the issue is not about, and do not pin behaviour that is itself part of the fault. Go through
public interfaces: those of the base, and those that the briefing promises. Never guess a new name, mock the code under
test or search its source text. A test that fails wrongly costs a judge's time and is thrown out whole, with whatever
was right in it.

Each test is one new file, of at most ${a.RX} characters, about one behaviour. Several inputs for that behaviour can share
the file, if a failure says which input it was. The file is run alone on a fresh checkout, so it may use the base's test
helpers, but no other file or edit of yours. Use the project's test runner, since a pass counts only when a runner reports
it. If there is none, print TAP. Put "blind" in the names of files, and of test functions and classes that could clash with
the change's own. A test must give the same result every time, and must end by itself even where the fault is a hang.

Run your tests, and read why each one fails: a test with a slip in it fails on the base too. Where you are unsure that a
test can pass, try a rough fix of your own in the checkout. When you submit, the harness undoes your edits and runs each
test on the base. There is no network. Four to eight sharp tests are usually enough, and ${a.rM} is the most. Hand in none
if running code can check nothing here, as for a change to docs.

${s.R}
${s.N}`,u={passes:`passes`,"exits-zero":`exits 0, with no report from a test runner`,fails:`fails`,"cannot-load":`cannot be built, loaded or started`,"ran-no-test":`runs no test`},d=r.Ikc({tests:r.YOg(a.fH).max(a.rM),noTestsBecause:(0,i.Q)(300).nullish().describe("Only if `tests` is empty: why, in a sentence for the maintainer.")});function testerTask({issue:e,criteria:t,interfaces:n,instructions:r,setup:i,checks:a,guides:s},u){return{...u,role:`reviewer`,label:`tester`,system:l,cache:`1h`,result:d,briefing:(0,o.ml)((0,o.P6)(e),(0,o.uW)(`criteria`,(0,o.rX)(t)),(0,o.uW)(`interfaces`,n.join(`
`),`the plan promises these, so the change has them`),(0,o.uW)(`checks`,(0,c.qu)(i,a),`how the project runs its tests; the setup is run for you`),(0,o.uW)(`files`,s.layout),(0,o.Eg)(s)),instruction:(0,o.ml)(`Write the independent tests.`,...r.map(e=>`A maintainer said this of the work, and it outranks the issue:
${e}`))}}})};