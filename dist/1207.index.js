export const id=1207;export const ids=[1207];export const modules={31207:((e,t,n)=>{n.d(t,{$e:()=>judgingCi,kN:()=>mappingCriteria,xG:()=>judgingFindings});var r=n(42047),i=n(94515),a=n(76770),o=n(74115),s=n(47850),c=n(48144),l=n(76762),u=n(31466),d=n(23787),f=n(15582),p=n(89780);let m=r.Ikc({criteria:r.YOg(r.Ikc({criterion:r.Whr().describe(`Its number.`),note:r.YjP().max(300).describe(`What is lacking. Empty when it is covered.`),task:r.Whr().nullable().describe(`The covering task's number, or null when it is missing.`)}))});function mappingCriteria(e,t){return{role:`judge`,system:`You check a plan against the criteria of the issue that it is meant to resolve, before a maintainer approves it.

For each criterion, name the task that will make it true when carried out as written. Go by what a task does, not by words
that it shares with the criterion. A criterion that asks for something to stay as it is counts as covered by a task that
keeps or tests it. If no task meets it, or meets only a part, it is missing: say what is lacking, in a few words of the
criterion's language.`,tools:[],result:m,briefing:(0,c.oR)((0,c.uW)(`criteria`,(0,c.jN)(e)),(0,c.uW)(`plan`,(0,d.pr)(t))),instruction:`Map each criterion to its task.`,objection({criteria:n}){if(n.length!==e.length||n.some(({criterion:e},t)=>e!==t+1))return`Give one entry for each criterion, in order from 1 to ${e.length}.`;let r=n.find(({task:e})=>e!==null&&!t.tasks[e-1]);return r&&`There is no task ${r.task}.`}}}let h=`You judge what reviewers found in a change. A finding that you confirm as CRITICAL or HIGH holds the change back
until it is fixed; one that you refute is dropped, and people see only your reason. The checkout is at the change's head.

Try to refute each finding. Walk its repro through the real code, line by line; where the harness ran it, check that the
output shows this fault and not a slip in the script. A script that exits 0 does not clear the code: it may have crashed
partway, tried another case, or printed the fault in other words than were looked for. Look for the guard, the caller's
promise or the test that the reviewer missed. A fault that was there before and that this change was not meant to mend is refuted.

- CONFIRMED, confidence 85 to 100: you traced the failure in the code or saw it reproduced, or saw the rule and its breach.
- PLAUSIBLE, at most 79: you could neither refute nor trace it, as when it rests on an outside API that you cannot read.
- REFUTED: it does not happen.
- DUPLICATE: another finding has the same cause and the same mend. Keep the clearer one.
- RESOLVED: only for a finding marked "earlier", when the code now puts it right.

Two findings conflict when both stand and mending either one breaks what the other asks for. If the code or a written rule
shows which is right, refute the other. If not, it is the maintainer's choice: name the other in \`conflictsWith\`.

Set each severity yourself. Severity and confidence count only for CONFIRMED and PLAUSIBLE.
${f.oC}

${p.R}
${p.N}`,g=r.Ikc({rulings:r.YOg(a.qQ)}),_={reproduced:`reproduced`,"not reproduced":`not reproduced`,passed:`exited 0 without printing that text, which settles nothing by itself`,"could not be run":`could not be run`},ranText=({outcome:e,output:t})=>`Result: ${_[e]}.
${t}`;function candidateText(e){let{file:t,line:n,title:r,quote:i,explanation:a,rule:o,repro:s,noReproBecause:c,basis:l,severity:u,tried:d=[]}=e;return[`${t}:${n}: ${r} (${u}, ${l})`,`Code:
${i}`,a,e.outdated&&`This was raised on an earlier commit, and its quotation is not in the file now. Rule REFUTED if the fault is not there either.`,o&&`Rule: ${o}`,e.lastLine&&`Suggestion, in place of lines ${n} to ${e.lastLine}:
${e.suggestion}`,s?`Repro: ${s}`:`No repro: ${c}`,e.ran&&`The harness ran, looking for "${e.ran.shows}": ${e.ran.run}
${ranText(e.ran)}`,...d.map(({outcome:e,evidence:t})=>`The fixer says "${e}": ${t}`)].filter(Boolean).join(`
`)}function judgingFindings(e,t,{tree:n,runRepro:o}){let s=e.map(e=>(0,c.uW)(`finding`,`id: ${e.id}
${candidateText(e)}`,e.tried?`earlier`:e.lens)),comesFrom=t=>e.some(({lens:e})=>e===t),d=(t.order.dismissed??[]).map((e,t)=>(0,i.j4)(t)),p=t.ownLenses.filter(({name:e})=>comesFrom(e));return{role:`judge`,system:h,tools:[...(0,l.W)(n),...o?[function reproTool(e){return(0,u.z6)({name:`repro`,description:"Runs a finding's repro in the sandbox. One that prints `shows` and fails is kept, and run again after the fix. So run only the failing case itself, never a control or a fix.",input:a.eF.extend({id:r.YjP().describe(`The finding's.`)}),subject:({id:e})=>e,run:async({id:t,...n})=>ranText(await e(t,n))})}(o)]:[]],result:g,briefing:(0,c.oR)((0,f.dk)(t),comesFrom(`scope`)&&(0,f.DU)(t.order),...s),instruction:(0,c.oR)(`Rule on every finding.`,o&&"A finding about behaviour whose repro has not run is best settled by running it: use `repro`.",e.some(({tried:e})=>e)&&`Findings marked "earlier" come from a previous round, and their lines and quotations may be out of date. Rule RESOLVED if the
code now puts it right, REFUTED if it never was a fault, and CONFIRMED if it is still there. The fixer's word is no evidence.`,e.some(({file:e})=>t.lockFiles.includes(e))&&f.xW,d.length>0&&`A maintainer has dismissed the findings under \`dismissed\`. If a new finding is one of those in other words, with the same
cause and the same fix, rule DUPLICATE and give that id, such as dismissed-1. A different fault is not dismissed just because
it is in the same line or function: rule on it as on any other.`,e.some(({lastLine:e})=>e)&&"A person can commit a suggestion with one click, so set `suggestionIsRight` only after reading it in place of the quoted\nlines. Do not run it.",comesFrom(`scope`)&&`A finding on scope says that the diff is not what the claims say, and blocks the merge whatever its severity. Confirm it
only if the person who merges would be misled; that the fault was there before is no defence where a claim says it is gone.`,p.length>0&&`The maintainers wrote these lenses. For a finding from one, what the lens forbids is a fault even if the code works, and a
severity that it sets holds.`,...p.map(({name:e,text:t})=>(0,c.uW)(`lens`,t,e))),objection:({rulings:t})=>(0,a.WD)(e,t,d)}}let v=r.Ikc({checks:r.YOg(r.Ikc({check:r.Whr().describe(`Its number.`),explanation:(0,o.Qq)(400).describe(`What in the log and the diff settles it.`),caused:r.zMY()}))});function judgingCi(e,t,n){return{role:`judge`,system:`You decide, for each failed CI check on a pull request, whether the change caused it. What you lay at the change's door goes
to a fixer who will edit the code; the rest goes to a person. Editing code over somebody else's failure is the worse mistake.

It is the change's doing when you can connect the failure to the diff: it touches the failing code or what that code uses,
or it breaks a lint, a build or a platform that CI covers. It is not when the base fails in the same way, when the cause is
the network, a runner, a missing secret or a service, or when the log shows no connection. A check that fails on the base
can still have a new failure in it, so compare the logs. The checkout is at the change's head.`,tools:(0,l.W)(n.tree,[n.logs]),result:v,briefing:(0,c.oR)((0,c.uW)(`diff`,(0,s.it)(t,1e5)),...e.map((e,t)=>(0,c.uW)(`failed-check`,e,`number ${t+1}`))),instruction:`Rule on every failed check.`,objection:({checks:t})=>t.length===e.length&&t.every(({check:e},t)=>e===t+1)?void 0:`Give one entry for each check, in order from 1 to ${e.length}.`}}}),15582:((e,t,n)=>{n.d(t,{xW:()=>_,oC:()=>h,dk:()=>changeSections,DU:()=>claimSections,UJ:()=>coveredBy,Xc:()=>reviewing});var r=n(42047),i=n(94515),a=n(76770),o=n(85405),s=n(27624),c=n(47850),l=n(53966),u=n(48144),d=n(76762),f=n(81496);let p={correctness:`Does the change really do what it is for, and where it mends a bug, at the cause? Then hunt where failure costs most:
trust boundaries, lost or corrupted data, steps that run twice or stop halfway, and only then ordinary wrong results at
the edges. Follow each changed function to every way in: other callers, error and retry paths, other settings, data
written before this change. Check that docs, comments and error messages still tell the truth. If a finding rests on how
an outside API behaves and you could not read that here, its basis is INFERRED.`,conventions:`Hold the change against the rules that the project has written down: the conventions in the briefing, if it has any,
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
the gap, and say whether the code or the claim should change.`};function lensPrompt(e,t){let n=t?.paths.length&&`It covers only the files under these paths, and each finding quotes one of them: ${t.paths.join(`, `)}`;return(0,u.oR)(`Your lens is ${e}. ${(0,f.qi)(e)?p[e]:"The maintainers wrote it, and it follows. Report only what it asks about, and where it sets a severity, use that. When a\nfinding breaks one of its sentences, quote that in `rule`."}`,t&&(0,f.qi)(e)&&`The maintainers add what follows.`,(0,u.uW)(`lens`,t?.text),n||``)}var m=n(89780);let h=`CRITICAL: data loss, a security hole, or the main use broken.
HIGH: a wrong result or a crash that real use will meet, the issue's goal missed, or its fix left with no test that would catch a relapse.
MEDIUM: a fault in a rare case, a gap in the tests, a written rule broken, or docs made untrue.
LOW: small and optional.`,g=`You review a change to a repository, through one lens. Other reviewers have the other lenses. The checkout is at the
change's head; you can read it, but not run or change anything. The briefing's \`issue\` says what the change is for. It may
be the author's own description, and is then no evidence of what the code does.

Report only faults that this change brings in or was meant to mend, and only after reading enough around the diff to be
sure. A judge will try to refute each finding, and a false one costs a maintainer's time. Taste is not a finding. A good
change has none, and an empty list is then the right answer.

Code discards a finding whose quotation is not in the file that it names. Give each a repro if there can be one. Where
a few lines can show wrong behaviour, give them as \`script\` too: the harness runs it, and the judge sees what it did.
Report each fault once, and all that you find, however many: one that you leave out may never be found again.
Confidence is the chance, out of 100, that the fault is real. Severity is what it costs if it is:
${h}

${m.R}
${m.N}`,_=`For a lock file, the diff has a line for each changed package in place of the file's own lines. New versions are routine, and
no finding unless you can show what they break here. What deserves a finding is a change that nothing in the issue or the
manifest explains: a package that now comes from another registry, address or repository, a checksum that changed or went
missing while the version stayed, a downgrade, or a name that imitates another. Such a change needs no repro:
its line of the summary is the evidence, and is what a finding quotes.`,v=2e4,y=r.Ikc({findings:r.YOg(a.wI)});function proofAsText({verdict:e,why:t,run:n,symptom:r,files:i,red:a,tests:o=[],readsSource:s=[]}){if(e!==`proven`)return`Not proven. ${t}`;let c=`the base with the test's lines in ${i.join(`, `)||`no file`}`;return(0,u.oR)(`\`${n}\` passes with the change. On ${c}, it fails${r?` with "${r}"`:``}:
${a?.digest}`,o.length>0&&`These tests failed there and pass now: ${o.join(`; `)}`,s.length>0&&`The test seems to read the source text of ${s.join(`, `)}, and code could not tell whether it runs it too. Does it check what the code does, or only search its text? If it only searches the text, the fix has no test, and that is a HIGH finding.`)}function dismissedText({dismissed:e=[]}){let t=e.map(({file:e,title:t,quote:n,explanation:r},a)=>[`${(0,i.j4)(a)}, in ${e}: ${t}`,n&&`Code: ${n}`,r].filter(Boolean).join(`
`));return(0,u.oR)(...t)}function changeSections({order:e,diff:t,leftOut:n,guides:r,part:i,testChanges:a}){let o=(0,s.Sb)(a).map(({words:e,places:t,more:n})=>`${e}: ${t.join(` `)}${n>0?` and ${n} more files`:``}`);return(0,u.oR)((0,u.P6)(e.issue),(0,u.uW)(`agreed`,e.agreed,`what the maintainer approved or asked for`),(0,u.uW)(`dismissed`,dismissedText(e),`a maintainer has dismissed these; the same fault in other words is no finding, but another fault in the same code is`),(0,u.Eg)(r),(0,u.uW)(`set-up`,e.exam?.setup.join(`
`),`runs before any script`),(0,u.uW)(`checks`,e.exam?.checks.map(({name:e,run:t})=>`${e}: ${t}`).join(`
`)),(0,u.uW)(`diff`,t,i?.name),(0,l.ZF)(t)&&(0,u.uW)(`diff-marks`,l.GC),(0,u.uW)(`proof`,e.proof&&proofAsText(e.proof),`what the harness saw; a test that misses the reported fault is a finding`),(0,u.uW)(`test-changes`,o.join(`
`),`found by code; each is a finding unless the work calls for it`),(0,u.uW)(`elsewhere`,(0,c.it)(i?.elsewhere.join(`
`)??``,v),`changed too, but not in this part`),(0,u.uW)(`left-out`,(0,c.it)(n.join(`
`),v),`generated and binary files that changed too; not yours to review`))}function claimSections({claims:e=[]}){return(0,u.oR)(...e.map(({about:e,text:t})=>(0,u.uW)(`claim`,t,e)))}function coveredBy(e,{ownLenses:t}){let n=t.find(({name:t})=>t===e)?.paths??[];return n.length>0?(0,o.fU)(n):()=>!0}function reviewing(e,t,n){let{earlier:r,unjudged:i=[]}=t.order,a=[...r,...i.filter(({quote:e})=>e)].map(({file:e,title:t})=>`${e}: ${t}`),o=t.ownLenses.find(({name:t})=>t===e),s=coveredBy(e,t),c=!1;return{role:`reviewer`,label:t.part?`${e}, ${t.part.name}`:e,system:g,tools:(0,d.W)(n.tree),result:y,briefing:(0,u.oR)(changeSections(t),(0,u.uW)(`files`,t.guides.layout),(0,u.uW)(`known`,a.join(`
`),`the judge rechecks these; do not repeat them`),e===`scope`&&claimSections(t.order)),instruction:(0,u.oR)(lensPrompt(e,o),t.lockFiles.length>0&&_,t.part&&`The change is too large for one review, and the diff in the briefing is one part of it; a long file may go on in another.
Other reviewers have the other parts. Report only faults of this part. The checkout holds the whole change, so look there
before you call a fix, a caller or a test missing.`,!t.order.exam&&"None of this change's code will be run, so give no `script`."),onBegin:n.onBegin,async objection({findings:t}){for(let n of t){if(!n.repro&&!n.noReproBecause)return`"${n.title}" needs a repro, or the reason for none.`;if(e===`conventions`&&!n.rule)return`"${n.title}" must quote the rule that is broken.`;if(e===`scope`&&!n.rule)return`"${n.title}" must quote the claim in \`rule\`.`;if(!s(n.file.replace(/^\.\//,``)))return`"${n.title}" is in a file that your lens does not cover. Quote one that it does, or withdraw it.`}let r=[];for(let e of c?[]:t)await n.isQuoted(e)||r.push(e.title);if(c=!0,r.length!==0)return`The quotation is not in the named file for: ${r.join(`; `)}. Copy it exactly or withdraw the finding, and submit the whole list again.`}}}})};