// Run this once: it has the form call sendToTingting.
function connect() {
  ScriptApp.newTrigger('sendToTingting').forForm(FormApp.getActiveForm()).onFormSubmit().create();
}

function sendToTingting(e) {
  const answers = {};
  // A question that was left out is sent blank, so that it differs from one that was renamed.
  for (const item of e.source.getItems()) answers[item.getTitle()] = '';
  if (e.response.getRespondentEmail()) answers['Email'] = e.response.getRespondentEmail();
  for (const answer of e.response.getItemResponses()) {
    answers[answer.getItem().getTitle()] = String(answer.getResponse());
  }
  for (let attempt = 1; ; attempt++) {
    try {
      return UrlFetchApp.fetch(ADDRESS, {
        method: 'post', contentType: 'application/json', payload: JSON.stringify(answers),
        headers: {Authorization: 'Bearer ' + KEY},
      });
    } catch (error) {
      if (attempt === 5) throw error;
      Utilities.sleep(attempt * 15000);
    }
  }
}
