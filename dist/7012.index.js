export const id=7012;export const ids=[7012];export const modules={98775:((e,t,n)=>{n.d(t,{A_:()=>findCriteriaTask,Dh:()=>l,UE:()=>classifyTask,co:()=>c});var r=n(42047),i=n(35439),a=n(16769),o=n(48144),s=n(50097);let c=`- bug: the software does not do what it documents, or what it plainly means to do. Crashes and regressions count.
- feature: it should do something new, or do something differently though it works as designed.
- docs: only prose, comments or examples need to change.
- performance: the results are right, but cost too much time, memory or traffic.
- chore: upkeep that users will not notice, such as refactoring, tests, tooling or dependencies.

Go by what the issue describes rather than by what its author or its template calls it.`;function classifyTask(e,t=[]){return{role:`classifier`,system:`You sort an issue for a software project into one type.

${c}

${s.N}`,tools:[],result:a.Jq,briefing:(0,o.P6)(e),instruction:(0,o.ml)(`Classify the issue. The title says what the change will do, not what is wrong now.`,t.length>0&&`A maintainer has given this guidance, oldest first. Where it says what type of work this is, or changes what the work is,
the newest word on that outranks the issue, for the type and for the title:
${(0,o.rX)(t)}`)}}let l=60,u=r.Ikc({criteria:r.YOg((0,i.Q)(400)).max(12)}),d=r.Ikc({criteria:r.YOg((0,i.Q)(1e3)).max(60)}),f=`You list what must be true for an issue's author to call it resolved.

Each criterion is one outcome that somebody could check, in a short sentence. Keep the
author's inputs and expected values. Take only what the issue asks for or plainly implies: add no wishes of your own,
and leave out steps to reproduce and guesses at the cause. If it states no checkable outcome, the list is empty.

${s.R}
${s.N}`;function findCriteriaTask(e,t=[]){return{role:`classifier`,system:f,tools:[],result:t.length>0?d:u,briefing:(0,o.ml)((0,o.P6)(e),(0,o.uW)(`expected`,(0,o.rX)(t))),instruction:(0,o.ml)(`List the criteria.`,t.length>0&&`Start from \`expected\`, which is what the author wrote under a heading for the expected behaviour. Copy each item that says
what should happen, word for word and in order. Leave out the items, or the sentences of an item, that do something else:
describe the symptom again, give a workaround, guess at the cause, or chat. When in doubt, keep it. Only if nothing is
left, take the criteria from the rest of the issue.`)}}}),50097:((e,t,n)=>{n.d(t,{N:()=>i,R:()=>r});let r=`Your prose is shown as Markdown, so put code, patterns and paths in backticks, or characters may be lost.`,i=`Write what people will read in the language of the issue author's own sentences, whatever the language of its
headings and logs; with no issue, in English. Code, commands, quotations and the fixed values of fields stay as they are.`}),76022:((e,t,n)=>{n.d(t,{h:()=>warnOfMissingFiles});var r=n(34379);async function warnOfMissingFiles({workspace:e,route:t},n){try{return await e.tryExternalFiles(n??await(await e.requireClone()).fetchBranch(t.base))}catch(e){if(!(e instanceof r.VG)||e.reason===`cancelled`)throw e;return[]}}}),57012:((e,t,n)=>{n.r(t),n.d(t,{classify:()=>classify});var r=n(98775),i=n(47784),a=n(76022);async function classify(e){let{route:t,progress:n}=e;await(0,a.h)(e);let o=await(await(0,i.O5)(e,{allowance:t.allowance,deadline:`plan`})).run((0,r.UE)(t.issue,t.guidance));return n.note(`${o.type}: ${o.title}`),o}})};