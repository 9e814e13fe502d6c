AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Tingting books a shop's VietQR payments and keeps its Zalo token alive.

# There is no VPC, whose NAT would cost more than all the rest, and no reserved
# concurrency, which a new account cannot grant. `make functions` builds the code,
# so `sam build` skips it.

Parameters:
  SecretArn:
    Type: String
    Description: The secret that holds the settings. It is not part of the stack, and outlives it.
    AllowedPattern: arn:.+:secretsmanager:.+
  SecretVersion:
    Type: String
    Description: The version of the secret that the functions read. A new one may name a new database, so it runs the migrations again.
    AllowedPattern: .{32,64}
  AlertEmail:
    Type: String
    Description: Where alerts and alarms go.
    AllowedPattern: .+@.+
  ApiMemory:
    Type: Number
    Description: In MB. 1769 is a whole CPU, which importing a large spreadsheet needs. A new account may allow only 512.
    Default: 1769
    MinValue: 256

Globals:
  Function:
    Runtime: provided.al2023
    Architectures: [arm64]
    Handler: bootstrap
    MemorySize: 256
    Environment:
      Variables:
        TINGTING_SECRET_ID: !Ref SecretArn
        TINGTING_STACK: !Ref AWS::StackName
        # Code and settings change together, and roll back together.
        STACK_SECRET_VERSION: !Ref SecretVersion
        STACK_BUCKET: !Ref Bucket
        STACK_TOPIC_ARN: !Ref Topic
        STACK_SCHEDULER_ROLE_ARN: !GetAtt SchedulerRole.Arn
        STACK_FUNCTIONS_ARN: !Sub "arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:"
        # The secret overrides this, for a domain of the shop's own.
        TINGTING_PUBLIC_URL: !GetAtt Gateway.ApiEndpoint

Resources:
  # The HTTP API is spelt out, because SAM's own would depend on the functions,
  # and they could then not be told its address.
  Gateway:
    Type: AWS::ApiGatewayV2::Api
    Properties:
      Name: !Ref AWS::StackName
      ProtocolType: HTTP

  Stage:
    Type: AWS::ApiGatewayV2::Stage
    DependsOn: [WebhookRoute, TelegramRoute, ZaloBotRoute, WooCommerceRoute, HookRoute, PayRoute]
    Properties:
      ApiId: !Ref Gateway
      StageName: $default
      AutoDeploy: true
      DefaultRouteSettings: {ThrottlingRateLimit: 20, ThrottlingBurstLimit: 50}
      # Each has a limit of its own, so that a busy one turns no payment away.
      RouteSettings:
        ANY /webhooks/{gateway+}: {ThrottlingRateLimit: 50, ThrottlingBurstLimit: 100}
        ANY /webhooks/telegram: {ThrottlingRateLimit: 10, ThrottlingBurstLimit: 20}
        ANY /webhooks/woocommerce: {ThrottlingRateLimit: 20, ThrottlingBurstLimit: 100}
        ANY /webhooks/zalo-bot: {ThrottlingRateLimit: 2, ThrottlingBurstLimit: 10}
        ANY /webhooks/in/{name+}: {ThrottlingRateLimit: 10, ThrottlingBurstLimit: 50}
        ANY /pay/{page+}: {ThrottlingRateLimit: 100, ThrottlingBurstLimit: 200}

  WebhookIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Gateway
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt Webhook.Arn
      PayloadFormatVersion: "2.0"

  WebhookRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Gateway
      RouteKey: ANY /webhooks/{gateway+}
      Target: !Sub integrations/${WebhookIntegration}

  TelegramRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Gateway
      RouteKey: ANY /webhooks/telegram
      Target: !Sub integrations/${WebhookIntegration}

  WooCommerceRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Gateway
      RouteKey: ANY /webhooks/woocommerce
      Target: !Sub integrations/${WebhookIntegration}

  ZaloBotRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Gateway
      RouteKey: ANY /webhooks/zalo-bot
      Target: !Sub integrations/${WebhookIntegration}

  HookRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Gateway
      RouteKey: ANY /webhooks/in/{name+}
      Target: !Sub integrations/${WebhookIntegration}

  WebhookPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref Webhook
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Gateway}/*

  ApiIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Gateway
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt Api.Arn
      PayloadFormatVersion: "2.0"

  ApiRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Gateway
      RouteKey: $default
      Target: !Sub integrations/${ApiIntegration}

  PayRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Gateway
      RouteKey: ANY /pay/{page+}
      Target: !Sub integrations/${ApiIntegration}

  ApiPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref Api
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Gateway}/*

  Webhook:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    DependsOn: Schema
    Properties:
      FunctionName: !Sub ${AWS::StackName}-webhook
      Description: Stores the transfers that the gateways report
      CodeUri: dist/webhook
      Timeout: 29
      Role: !GetAtt WebhookRole.Arn
      LoggingConfig: {LogGroup: !Ref Logs}

  WebhookRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]
      ManagedPolicyArns: [!Ref EveryFunction]
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-drain-queue
              - Effect: Allow
                Action: ["s3:PutObject"]
                Resource: !Sub ${Bucket.Arn}/spool/*

  Api:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    DependsOn: Schema
    Properties:
      FunctionName: !Sub ${AWS::StackName}-api
      Description: The JSON API, the console and the customer's page
      CodeUri: dist/api
      MemorySize: !Ref ApiMemory
      Timeout: 29
      Role: !GetAtt ApiRole.Arn
      LoggingConfig: {LogGroup: !Ref Logs}

  ApiRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]
      ManagedPolicyArns: [!Ref EveryFunction, !Ref Escrow]
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-drain-queue
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-alert
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-refresh
              # The owner's link to a backup is signed with this role.
              - Effect: Allow
                Action: ["s3:GetObject"]
                Resource: !Sub ${Bucket.Arn}/backup/*
              # The console saves settings, and tells of it.
              - Effect: Allow
                Action: ["s3:PutObject"]
                Resource: !Sub ${Bucket.Arn}/settings/saved
              - Effect: Allow
                Action: ["sns:Publish"]
                Resource: !Ref Topic

  # The four hourly schedules share a minute, and so one wake of the database.
  # SAM's own names for them would be the same in every stack.
  DrainQueue:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    DependsOn: Schema
    Properties:
      FunctionName: !Sub ${AWS::StackName}-drain-queue
      Description: Works the due tasks
      CodeUri: dist/drain-queue
      Timeout: 300
      Role: !GetAtt DrainQueueRole.Arn
      LoggingConfig: {LogGroup: !Ref Logs}
      EventInvokeConfig: {MaximumRetryAttempts: 2, MaximumEventAgeInSeconds: 900}
      Events:
        Hourly:
          Type: ScheduleV2
          Properties:
            Name: !Sub ${AWS::StackName}-drain-queue
            ScheduleExpression: cron(7 * * * ? *)
            Input: '{"sweep":true}'
            RetryPolicy: {MaximumEventAgeInSeconds: 900}
        # It makes one a day. Looking every hour repeats one that failed, and follows a new key.
        Backup:
          Type: ScheduleV2
          Properties:
            Name: !Sub ${AWS::StackName}-backup
            ScheduleExpression: cron(7 * * * ? *)
            Input: '{"backup":true}'
            RetryPolicy: {MaximumEventAgeInSeconds: 900}

  DrainQueueRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]
      ManagedPolicyArns: [!Ref EveryFunction, !Ref Scheduling]
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["s3:ListBucket"]
                Resource: !GetAtt Bucket.Arn
              - Effect: Allow
                Action: ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"]
                Resource: !Sub ${Bucket.Arn}/spool/*
              - Effect: Allow
                Action: ["s3:PutObject", "s3:DeleteObject"]
                Resource: !Sub ${Bucket.Arn}/backup/*
              # After a restore, or a backup that has failed.
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-alert
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-refresh
              # To say that payments are waiting.
              - Effect: Allow
                Action: ["sns:Publish"]
                Resource: !Ref Topic

  Scheduling:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["scheduler:CreateSchedule"]
            Resource: !Sub arn:${AWS::Partition}:scheduler:${AWS::Region}:${AWS::AccountId}:schedule/${Retries}/*
          - Effect: Allow
            Action: ["iam:PassRole"]
            Resource: !GetAtt SchedulerRole.Arn

  Retries:
    Type: AWS::Scheduler::ScheduleGroup
    Properties:
      Name: !Sub ${AWS::StackName}-retries

  SchedulerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: {Service: scheduler.amazonaws.com}
            Condition: {StringEquals: {"aws:SourceAccount": !Ref "AWS::AccountId"}}
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-drain-queue
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-refresh

  Refresh:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    DependsOn: Schema
    Properties:
      FunctionName: !Sub ${AWS::StackName}-refresh
      Description: Rotates the Zalo tokens that are due
      CodeUri: dist/refresh
      Timeout: 120
      Role: !GetAtt RefreshRole.Arn
      LoggingConfig: {LogGroup: !Ref Logs}
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 900}
      Events:
        Hourly:
          Type: ScheduleV2
          Properties:
            Name: !Sub ${AWS::StackName}-refresh
            ScheduleExpression: cron(7 * * * ? *)
            RetryPolicy: {MaximumEventAgeInSeconds: 900}

  RefreshRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]
      ManagedPolicyArns: [!Ref EveryFunction, !Ref Escrow, !Ref Scheduling]
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-alert
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-refresh

  # For Zalo pairs that the database would not take, and the published tokens. The console connects and retries OAs, so api has it too.
  Escrow:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["s3:ListBucket"]
            Resource: !GetAtt Bucket.Arn
          - Effect: Allow
            Action: ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"]
            Resource: !Sub ${Bucket.Arn}/escrow/*
          - Effect: Allow
            Action: ["s3:GetObject", "s3:PutObject"]
            Resource: !Sub ${Bucket.Arn}/token/*

  # The spool, the escrow, the published tokens, the saved settings and the backups. An entry may be the only copy of a
  # payment, so nothing expires, and the bucket outlives any stack that has worked.
  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration: [{ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}}]
      PublicAccessBlockConfiguration: {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}

  Alert:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    DependsOn: Schema
    Properties:
      FunctionName: !Sub ${AWS::StackName}-alert
      Description: Tells a person what needs one
      CodeUri: dist/alert
      Timeout: 120
      Role: !GetAtt AlertRole.Arn
      LoggingConfig: {LogGroup: !Ref Logs}
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 900}
      Events:
        Hourly:
          Type: ScheduleV2
          Properties:
            Name: !Sub ${AWS::StackName}-alert
            ScheduleExpression: cron(7 * * * ? *)
            RetryPolicy: {MaximumEventAgeInSeconds: 900}

  AlertRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]
      ManagedPolicyArns: [!Ref EveryFunction]
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["sns:Publish"]
                Resource: !Ref Topic
              # AWS cannot narrow this.
              - Effect: Allow
                Action: ["freetier:GetAccountPlanState"]
                Resource: "*"

  Topic:
    Type: AWS::SNS::Topic
    Properties:
      DisplayName: Tingting
      Subscription: [{Protocol: email, Endpoint: !Ref AlertEmail}]

  Migrate:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-migrate
      Description: Brings the schema up to date during a deployment
      CodeUri: dist/migrate
      MemorySize: !Ref ApiMemory # so that a size that the account refuses fails first, with nothing written
      Timeout: 240
      Role: !GetAtt MigrateRole.Arn
      LoggingConfig: {LogGroup: !Ref Logs}
      AutoPublishAlias: live

  MigrateRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]
      ManagedPolicyArns: [!Ref EveryFunction]
      Policies:
        - PolicyName: settings
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["s3:PutObject"]
                Resource: !Sub ${Bucket.Arn}/settings/saved
        - PolicyName: escrow-takeover
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              # This gives names and no values, and AWS cannot narrow it.
              - Effect: Allow
                Action: ["secretsmanager:ListSecrets"]
                Resource: "*"
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue", "secretsmanager:DeleteSecret"]
                Resource: !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${AWS::StackName}/escrow/*
              - Effect: Allow
                Action: ["s3:PutObject"]
                Resource: !Sub ${Bucket.Arn}/escrow/*
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-refresh

  # Every other function waits for this, so new code never meets an old schema.
  Schema:
    Type: AWS::CloudFormation::CustomResource
    Properties:
      ServiceToken: !GetAtt Migrate.Arn
      ServiceTimeout: 300
      Code: !Ref Migrate.Version
      Settings: !Ref SecretVersion

  # Moves the pairs that the first release parked in Secrets Manager. It runs
  # once, after the functions that put them there have been replaced.
  EscrowTakeover:
    Type: Custom::EscrowTakeover
    DependsOn: [Api, Refresh]
    Properties:
      ServiceToken: !GetAtt Migrate.Arn
      ServiceTimeout: 300

  # It outlives a first deployment that fails, whose cause it holds.
  Logs:
    Type: AWS::Logs::LogGroup
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      RetentionInDays: 30

  EveryFunction:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["secretsmanager:GetSecretValue"]
            Resource: !Ref SecretArn
          - Effect: Allow
            Action: ["s3:GetObject"]
            Resource: !Sub ${Bucket.Arn}/settings/saved
          - Effect: Allow
            Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
            Resource: !GetAtt Logs.Arn

  # A webhook or api function that crashes or times out shows here too.
  GatewayErrors:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A webhook or an API call got a 5xx. Run tingting doctor, and read the stack's log.
      AlarmActions: [!Ref Topic]
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{Name: ApiId, Value: !Ref Gateway}]
      Statistic: Sum
      Period: 3600
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching

  DrainQueueErrors:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The drainer failed, so payments may be waiting. Run tingting status.
      AlarmActions: [!Ref Topic]
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref DrainQueue}]
      Statistic: Sum
      Period: 3600
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching

  RefreshErrors:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A Zalo refresh failed. Run tingting status.
      AlarmActions: [!Ref Topic]
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref Refresh}]
      Statistic: Sum
      Period: 3600
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching

  AlertErrors:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Alerts could not be checked or sent. Run tingting doctor.
      AlarmActions: [!Ref Topic]
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref Alert}]
      Statistic: Sum
      Period: 3600
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching

  RefreshStopped:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The Zalo refresher has not run for three hours. Check its schedule in EventBridge Scheduler.
      AlarmActions: [!Ref Topic]
      Namespace: AWS/Lambda
      MetricName: Invocations
      Dimensions: [{Name: FunctionName, Value: !Ref Refresh}]
      Statistic: Sum
      Period: 3600
      EvaluationPeriods: 3
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching

  AlertStopped:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The alert function has not run for three hours. Check its schedule in EventBridge Scheduler.
      AlarmActions: [!Ref Topic]
      Namespace: AWS/Lambda
      MetricName: Invocations
      Dimensions: [{Name: FunctionName, Value: !Ref Alert}]
      Statistic: Sum
      Period: 3600
      EvaluationPeriods: 3
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching

Outputs:
  PublicUrl:
    Value: !GetAtt Gateway.ApiEndpoint
  SePayWebhookUrl:
    Value: !Sub ${Gateway.ApiEndpoint}/webhooks/sepay
  CassoWebhookUrl:
    Value: !Sub ${Gateway.ApiEndpoint}/webhooks/casso
  PayOSWebhookUrl:
    Value: !Sub ${Gateway.ApiEndpoint}/webhooks/payos
  ZaloCallbackUrl:
    Value: !Sub ${Gateway.ApiEndpoint}/zalo/callback
  ConsoleUrl:
    Value: !Sub ${Gateway.ApiEndpoint}/console
  SpoolBucket:
    Value: !Ref Bucket
  LogGroup:
    Value: !Ref Logs
